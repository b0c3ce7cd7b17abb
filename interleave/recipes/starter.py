"""The recipes that `init` writes. Every setting's description and default comes from its type."""

import json
from functools import reduce
from typing import Any

from pydantic_core import to_jsonable_python

from interleave.config.settings_tree import tables
from interleave.recipes.recipe import Recipe
from sources.catalogue import shelf
from sources.settings import SourceSettings

_MODEL = {"name": "Qwen/Qwen3-32B", "base_url": "http://localhost:8000/v1", "concurrency": 128}
_PAPERS = "top:4000:cs.CV", "top:4000:cs.LG", "top:2500:cs.CL", "top:1500:cs.RO"
"""A quarter more than the quota needs, since categories overlap."""
_WITH_DRAFTS = ("orcca",)
"""Its main file includes only the first of its three parts."""
_TEXTBOOK_CHAINS, _VARIANTS_A_CHAIN = 50_000, 16
_FULL = """The full job: quotas for 115,000 samples, and generated tasks to reach 350M tokens.
# By tokens, about 12% is written from printed works (1% books, 10% papers, 1% designs), 8% is
# variants of the books' problems, 3% decision samples, and 77% generated tasks.
# The listed designs give about 4,000 of their 15,000 chains, so add your own repositories.
# These are projections; `estimate` says how far each source falls short."""
_WITHOUT_OPENSTAX = """
# Without OpenStax, the books give about 21,000 chains with their variants, and tasks are 82%."""
_ADVICE = """# Name your model under [model], with its prices, and set a [budget]. Then:
#   interleave estimate THIS_FILE --out DIR --pilot 200
#   interleave run THIS_FILE --out DIR
# The first step and the full job can share DIR, so that nothing is paid for twice."""


def first_step(openstax: bool = True) -> str:
    sources = _books(openstax)
    if openstax:  # Without its books, the worked examples are too few.
        sources = [book | {"forms": ["example"]} for book in sources]
    recipe = {"limit": 5000, "sources": sources, "model": _MODEL}
    return _written("The first step: 5,000 solved problems.", recipe)


def full_job(openstax: bool = True) -> str:
    sources = _books(openstax) + [{"kind": "arxiv", "location": each} for each in _PAPERS]
    designs = (f"{each.repository}#{each.commit}" for each in shelf("design").values())
    sources += [{"kind": "design", "location": each} for each in designs]
    sources.append({"kind": "tasks", "location": "all"})
    printed = {"openstax": 3200 if openstax else 300, "pretext": 1400}
    quotas = printed | {"variants": _TEXTBOOK_CHAINS - sum(printed.values())}
    quotas |= {"arxiv": 20_000, "design": 15_000, "decisions": 30_000}
    tokens = {"tasks": 272_000_000 if openstax else 289_000_000}
    recipe = {"sources": sources, "quotas": quotas | {"tokens": tokens}, "model": _MODEL}
    title = _FULL if openstax else _FULL + _WITHOUT_OPENSTAX
    return _written(title, recipe | {"variants": {"per_chain": _VARIANTS_A_CHAIN}})


def _books(openstax: bool) -> list[dict[str, Any]]:
    """Without those of OpenStax that work no problem."""
    names = [name for name, each in shelf("openstax").items() if openstax and each.has_problems]
    names = [name.removesuffix("-bundle") for name in names] + [*shelf("cnxml")]
    books: list[dict[str, Any]] = [{"kind": "openstax", "location": name} for name in names]
    for name in shelf("pretext"):
        drafts = {"drafts": True} if name in _WITH_DRAFTS else {}
        books.append({"kind": "pretext", "location": name, **drafts})
    return books


def _written(title: str, given: dict[str, Any]) -> str:
    lines = [f"# {title}", _ADVICE]
    for table in tables(Recipe):
        values: Any = reduce(lambda outer, name: outer.get(name, {}), table.path, given)
        first, *others = values if table.repeats else [values]
        is_off = table.field is not None and table.field.default is None
        lines += ["", f"{'# ' * is_off}{table.header}"] if table.path else [""]
        for name, field in table.keys.items():
            if table.path == ("sources",) and not SourceSettings.is_read(name, first["kind"]):
                continue
            default = None if field.is_required() else field.default
            setting = _assignment(name, first.get(name, default))
            lines += [f"## {field.description}", setting if name in first else f"# {setting}"]
        for row in others:
            lines += ["", table.header, *map(_assignment, row, row.values())]
    return "\n".join(lines)


def _assignment(name: str, value: object) -> str:
    if isinstance(value, dict) and value:
        return f"{name} = {{ {', '.join(map(_assignment, value, value.values()))} }}"
    return f"{name} =" if value is None else f"{name} = {json.dumps(to_jsonable_python(value))}"
