"""The recipes that `init` writes. Every setting's description and default comes from its type."""

import json
from collections.abc import Iterator
from typing import Any, get_args

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from interleave.recipe import Recipe
from sources.openstax.catalogue import CATALOGUE

_MODEL = {"name": "Qwen/Qwen3-32B", "base_url": "http://localhost:8000/v1", "concurrency": 128}
_BOOKS = [{"kind": "openstax", "location": name.removesuffix("-bundle")} for name in CATALOGUE]
_PAPERS = "top:2500:cs.CV", "top:2500:cs.LG", "top:1500:cs.CL", "top:1500:cs.RO"
_DESIGNS = (
    "kubernetes/enhancements",
    "kubernetes-sigs/cluster-api",
    "golang/proposal",
    "tensorflow/community",
    "pytorch/rfcs",
    "PaddlePaddle/community",
    "tikv/rfcs",
    "pingcap/tiflow",
    "openbmc/docs",
    "envoyproxy/gateway",
    "hyperledger/aries-rfcs",
)
_ADVICE = """# Name your model under [model], with its prices, and set a [budget]. Then:
#   interleave estimate THIS_FILE --out DIR --pilot 200
#   interleave run THIS_FILE --out DIR
# The first step and the full job can share DIR, so that nothing is paid for twice."""


def first_step() -> str:
    sources = [book | {"forms": ["example"]} for book in _BOOKS]
    recipe = {"limit": 5000, "sources": sources, "model": _MODEL}
    return _written("The first step: 5,000 worked examples.", recipe)


def full_job() -> str:
    sources = _BOOKS + [{"kind": "arxiv", "location": each} for each in _PAPERS]
    sources += [{"kind": "design", "location": each} for each in _DESIGNS]
    quotas = {"openstax": 50_000, "arxiv": 20_000, "design": 15_000, "decisions": 30_000}
    title = (
        "The full job: 115,000 samples. These books and repositories are too few for their\n"
        "# quotas, so add your own; `estimate` says by how much they fall short."
    )
    return _written(title, {"sources": sources, "quotas": quotas, "model": _MODEL})


def _written(title: str, given: dict[str, Any]) -> str:
    return "\n".join([f"# {title}", _ADVICE, "", *_table(Recipe, given)])


def _table(shape: type[BaseModel], given: dict[str, Any], path: str = "") -> Iterator[str]:
    inner = {}
    for name, field in shape.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        if field.exclude:
            continue
        if table := next(
            (k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None
        ):
            inner[name] = table
            continue
        yield f"## {field.description}"
        if name in given:
            yield _assignment(name, given[name])
        else:
            yield f"# {_assignment(name, None if field.is_required() else field.default)}"
    for name, table in inner.items():
        yield ""
        if isinstance(rows := given.get(name, {}), list):
            yield f"[[{path}{name}]]"
            yield from _table(table, rows[0])
            for row in rows[1:]:
                yield from ("", f"[[{path}{name}]]", *map(_assignment, row, row.values()))
        else:
            is_optional = shape.model_fields[name].default is None
            yield f"{'# ' * is_optional}[{path}{name}]"
            yield from _table(table, rows, f"{path}{name}.")


def _assignment(name: str, value: object) -> str:
    return f"{name} =" if value is None else f"{name} = {json.dumps(to_jsonable_python(value))}"
