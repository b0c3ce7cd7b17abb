"""Whether a server has a model. llama-server answers to any name, so its list must be asked."""

from pathlib import PureWindowsPath

from pydantic import BaseModel

from interleave.models.server.endpoint import Endpoint


class _Model(BaseModel):
    id: str
    aliases: list[str] | None = None


class _Listing(BaseModel):
    data: list[_Model]


def listed_names(body: str) -> list[str]:
    """Empty if the body is no list of models."""
    try:
        models = _Listing.model_validate_json(body).data
    except ValueError:
        return []
    names = (name for model in models for name in (model.id, *(model.aliases or ())))
    return list(dict.fromkeys(names))


def is_catalogue(body: str, endpoint: Endpoint) -> bool:
    """Azure lists what could be deployed, while a request names a deployment."""
    has_its_key = "api-key" in map(str.lower, endpoint.extra_headers)
    return has_its_key or endpoint.host.endswith(".azure.com") or '"lifecycle_status"' in body


def same_model(first: str, second: str) -> bool:
    """Case, folder, publisher and `.gguf` do not count, nor does a tag that only one has."""
    (stem, tag), (other_stem, other_tag) = _parts(first), _parts(second)
    return stem == other_stem and (tag == other_tag or not tag or not other_tag)


def _parts(name: str) -> tuple[str, str]:
    # A Windows path splits at either kind of slash.
    stem, _, tag = PureWindowsPath(name.casefold()).name.partition(":")
    return stem.removesuffix(".gguf"), tag
