"""Typical documents in place of sources whose size is known, so that a large job needs no download.

The sizes and ratios are the means that docs/figures.md gives under Supply.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from interleave.gating.checking import SOURCELESS
from interleave.recipes.recipe import Recipe
from schemas.document import Block, Document, Figure, Terms
from schemas.licence import licence_class
from sources.catalogue import Entry, shelf
from sources.settings import SourceSettings

_MOST_FETCHED = 10_000
"""Up to so many documents, reading them is quick enough, and exact."""
_PASSAGES_A_PAPER = 2.4
_PASSAGES_A_DESIGN = 0.15, 1.36
"""With a figure, and without."""
_ELEMENTARY = "prealgebra-bundle", "elementary-algebra", "fundamentals-of-mathematics"
_ELEMENTARY_SHARE = 0.25
"""Their problems need a picture a quarter as often as other books', so four count as one."""
_OF_EXAMPLES = 0.25, 0.75, 0
"""A book's `eligible` problems, where only its worked examples were counted."""
_TERMS_A_PASSAGE = 850
"""Tokens: its share of the excerpt from which a model reads its work's terms."""


class StandIn(NamedTuple):
    kind: str
    document: Document
    times: int


def _typical(
    form: Literal["example", "exercise", "paper", "design"], asked: int, solved: int, figures: int
) -> Document:
    """The sizes are in tokens."""
    shown = [Figure(id=f"{n}", label=f"Figure {n}", files=("",)) for n in range(1, figures + 1)]
    blocks = (
        Block(kind="text", text="word " * asked, part="problem"),
        Block(kind="text", text="word " * solved, part="solution"),
        *(Block(kind="figure", text=x.label, part="solution", figure=x.id) for x in shown),
    )
    terms = Terms(licence="MIT", excerpt="word " * _TERMS_A_PASSAGE)
    changed = {"form": form, "blocks": blocks, "figures": tuple(shown)}
    document = SOURCELESS.model_copy(update=changed)
    return document.model_copy(update={"terms": terms}) if document.is_narrative else document


_PROBLEMS = (
    _typical("example", 100, 450, 2),
    _typical("example", 100, 220, 0),
    _typical("exercise", 60, 5, 0),
)
_DESIGNS = _typical("design", 10, 2300, 1), _typical("design", 10, 1900, 0)
_PAPER = _typical("paper", 10, 3200, 4)


def stand_ins(recipe: Recipe) -> tuple[tuple[SourceSettings, ...], list[StandIn]]:
    """The sources that must still be read, and what stands in for the others."""
    known = [list(_instead_of(source, recipe)) for source in recipe.sources]
    found = [each for some in known for each in some if each.times]
    if recipe.limit or sum(each.times for each in found) <= _MOST_FETCHED:
        return recipe.sources, []
    read = (source for source, some in zip(recipe.sources, known, strict=True) if not some)
    # A run under a quota takes the books' exercises last.
    return tuple(read), sorted(found, key=lambda each: each.document.form == "exercise")


def _instead_of(source: SourceSettings, recipe: Recipe) -> Iterator[StandIn]:
    kind, location = source.kind, source.location
    if source.books or source.chapters or len(set(source.forms)) == 1:
        return
    if kind == "arxiv" and (top := re.fullmatch(r"top:(\d+):.+", location)):
        yield StandIn(kind, _PAPER, round(int(top[1]) * _PASSAGES_A_PAPER))
    elif entry := _entry(kind, location):
        share = _ELEMENTARY_SHARE if entry.repository.endswith(_ELEMENTARY) else 1
        share *= licence_class(entry.licence) in recipe.screen.licences
        documents, shares = (
            (_DESIGNS, _PASSAGES_A_DESIGN) if kind == "design" else (_PROBLEMS, _OF_EXAMPLES)
        )
        counts = entry.eligible or [round(entry.documents * each) for each in shares]
        for document, count in zip(documents, counts, strict=True):
            yield StandIn(kind, document, round(count * share))


def _entry(kind: str, location: str) -> Entry | None:
    if kind == "design":
        entry = shelf("design").get(location.partition("#")[0])
        return entry if entry and location.endswith(f"#{entry.commit}") else None
    books = {"openstax": shelf("openstax") | shelf("cnxml"), "pretext": shelf("pretext")}
    listed = books.get(kind, {})
    entry = listed.get(location) or listed.get(f"{location}-bundle")
    return None if entry and Path(location).exists() else entry
