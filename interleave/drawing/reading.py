"""A reply as a spec, and the schema that holds a model to one."""

import json
from io import BytesIO
from typing import Any, get_args

from PIL import Image
from pydantic import Field, ValidationError

from interleave.drawing.errors import SpecError
from interleave.drawing.sketches.marks import Sketch
from interleave.drawing.specs import Scene, Spec
from schemas.base import Frozen
from schemas.replies import json_object

_MAX_CHARACTERS = 12_000
_MAX_FAULTS = 4
_KEPT = {"type", "enum", "items", "minItems", "maxItems", "anyOf", "$ref"}


class _Reply(Frozen):
    """Strict schemas need an object at the root."""

    spec: Spec = Field(discriminator="kind")


def parse_spec(spec_json: str) -> Spec:
    """Takes the model's reply, `{"spec": ...}`, or the spec alone."""
    if len(spec_json) > _MAX_CHARACTERS:
        raise SpecError(f"the spec is over {_MAX_CHARACTERS} characters: draw less")
    try:
        data = json.loads(spec_json.removeprefix("\ufeff"), strict=False)
        wrapped = data if isinstance(data, dict) and "spec" in data else {"spec": data}
        return _Reply.model_validate(wrapped).spec
    except ValidationError as error:
        faults = (f"{_path(each['loc'])}: {each['msg']}" for each in error.errors()[:_MAX_FAULTS])
        raise SpecError("; ".join(faults)) from None
    except (ValueError, RecursionError) as error:
        raise SpecError(f"the spec is not JSON ({error}). Double each backslash") from None


def _path(steps: tuple[int | str, ...]) -> str:
    inside = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps[2:])
    return inside.lstrip(".") or "spec"


def spec_schema(scenes: bool = True) -> dict[str, Any]:
    """In the subset that OpenAI's strict mode accepts. Without `scenes`, that kind is left out."""
    shapes = {name: _strict(each) for name, each in _Reply.model_json_schema()["$defs"].items()}
    # A sketch is not checked against its chain, so `render` asks no model for one.
    del shapes[Sketch.__name__]
    # A schema is billed as input, so the lists that many shapes share are spelled out once.
    for shape in list(shapes.values()):
        for name in sorted({"marks", "style"} & set(shape["properties"])):
            shapes.setdefault(name, shape["properties"][name])
            shape["properties"][name] = _reference(name)
    left_out = (Sketch,) if scenes else (Sketch, Scene)
    names = [kind.__name__ for kind in get_args(Spec) if kind not in left_out]
    return json_object({"spec": {"anyOf": list(map(_reference, names))}}) | {"$defs": shapes}


def _reference(name: str) -> dict[str, str]:
    return {"$ref": f"#/$defs/{name}"}


def _strict(shape: dict[str, Any]) -> dict[str, Any]:
    if "properties" in shape:
        return json_object({key: _strict(each) for key, each in shape["properties"].items()})
    kept = {key: value for key, value in shape.items() if key in _KEPT}
    if "const" in shape:
        kept["enum"] = [shape["const"]]
    if "items" in shape:
        kept["items"] = _strict(shape["items"])
    if choices := shape.get("anyOf") or shape.get("oneOf"):
        kept["anyOf"] = list(map(_strict, choices))
    return kept


def on_white(png: bytes, name: str) -> Image.Image:
    try:
        image = Image.open(BytesIO(png), formats=["PNG"]).convert("RGBA")
    except (OSError, ValueError, Image.DecompressionBombError):
        raise SpecError(f"{name} cannot be read: draw a new picture") from None
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
