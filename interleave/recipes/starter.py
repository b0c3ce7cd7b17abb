"""The recipes that `init` writes. Every setting's description and default comes from its type."""

import json
from functools import reduce
from typing import Any

from pydantic_core import to_jsonable_python

from interleave.config.settings_tree import tables
from interleave.recipes.recipe import Recipe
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
    lines = [f"# {title}", _ADVICE]
    for table in tables(Recipe):
        values: Any = reduce(lambda outer, name: outer.get(name, {}), table.path, given)
        first, *others = values if table.repeats else [values]
        is_off = table.field is not None and table.field.default is None
        lines += ["", f"{'# ' * is_off}{table.header}"] if table.path else [""]
        for name, field in table.keys.items():
            default = None if field.is_required() else field.default
            setting = _assignment(name, first.get(name, default))
            lines += [f"## {field.description}", setting if name in first else f"# {setting}"]
        for row in others:
            lines += ["", table.header, *map(_assignment, row, row.values())]
    return "\n".join(lines)


def _assignment(name: str, value: object) -> str:
    return f"{name} =" if value is None else f"{name} = {json.dumps(to_jsonable_python(value))}"
