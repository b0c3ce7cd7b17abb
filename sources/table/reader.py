"""Tables in, Documents out, a row at a time."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import Any, Literal

from xxhash import xxh3_64_hexdigest

from schemas.chain import ANSWER_LEAD, Chain, Part, Step
from schemas.document import REDRAWN, Block, Document, Figure, Item, Unreadable
from schemas.errors import InterleaveError
from schemas.language import language_of
from sources.credentials import without_secrets
from sources.licences import Inherited
from sources.notices import Passage, licence_under, notices_in
from sources.paths import LINKED_FOLDER, inside, is_linked_folder
from sources.settings import Column, SourceSettings
from sources.table import wording
from sources.table.columns import USUAL, Cells
from sources.table.files import Row, read_rows
from sources.table.locations import Location, locate, spdx, stated_licence
from sources.table.pictures import Pictures, numbered
from sources.table.traces import Drawing, trace_of
from sources.table.wording import PLACEHOLDER, as_formula, plain, with_maths
from sources.texts import Refusal

_HELD_OUT = frozenset(("test", "testmini", "minitest", "validation", "valid", "val", "dev"))
_LINKED_PICTURE = re.compile(r"!\[[^\]\n]{0,200}\]\([^)\s]+\)|<img\s|\\includegraphics")
_ASYMPTOTE = re.compile(r"\[asy\]((?:(?!\[asy\]).)*?)\[/asy\]", re.DOTALL)
_GEOMETRY3K_PICTURE = "img_diagram.png"
_PROSE: tuple[Column, ...] = "problem", "solution", "answer"
_SAMPLED_ROWS = 500


def read(settings: SourceSettings) -> Iterator[Item]:
    if foreign := [role for role in settings.columns if role not in USUAL]:
        raise InterleaveError(f"a table has no columns.{foreign[0]}, only {', '.join(USUAL)}")
    location = locate(settings.location)
    pictures = Pictures(location)
    tables = [_Table(path, location, pictures, settings) for path in location.tables]
    has_train = any("train" in table.words for table in tables)
    if settings.held_out:
        tables, has_train = _for_scoring(tables, has_train), False
    if len(location.tables) > 1:
        return chain.from_iterable(table.among_others(has_train) for table in tables)
    items = tables[0].items()
    try:
        return chain([next(items)], items)
    except Refusal as error:
        raise InterleaveError(f"{tables[0].name}: {error}") from None


def _for_scoring(tables: list["_Table"], has_train: bool) -> list["_Table"]:
    """The held-out files, or else the held-out rows, or else all."""
    if has_train and (named := [table for table in tables if table.is_held_out]):
        return named
    # A file that names no split ends the search, so that a whole data set need not be fetched.
    is_mixed = any(x & _HELD_OUT for x in takewhile(bool, (table.splits() for table in tables)))
    return [replace(table, only_held_out=is_mixed) for table in tables]


@dataclass
class _Table:
    path: Path
    location: Location
    pictures: Pictures
    settings: SourceSettings
    only_held_out: bool = False

    def __post_init__(self) -> None:
        self.name = self.path.relative_to(self.location.root).as_posix()
        self.words = set(re.findall(r"[a-z]+", self.name.lower()))
        self.is_held_out = "train" not in self.words and bool(self.words & _HELD_OUT)

    def splits(self) -> set[str]:
        """A fault is reported when the table is read."""
        with suppress(Refusal):
            if inside(self.location.root, self.path):
                self.location.fetch(self.path)
                return set(map(_split, read_rows(self.path, self.settings.columns))) - {""}
        return set()

    def among_others(self, has_train: bool) -> Iterator[Item]:
        try:
            if is_linked_folder(self.path):
                raise Refusal(f"it {LINKED_FOLDER}")
            if not inside(self.location.root, self.path):
                raise Refusal("it is a link that leaves the folder")
            if has_train and self.is_held_out:
                raise Refusal("it is held out from training; name it as a source to read it")
            yield from self.items()
        except Refusal as error:
            yield self._unreadable("", error)

    def items(self) -> Iterator[Item]:
        """Raises only before the first."""
        self.location.fetch(self.path)
        self._licence = stated_licence(self.location, self.path, self.settings.licence)
        rows = read_rows(self.path, self.settings.columns)
        if not (head := list(islice(rows, 1))):
            raise Refusal("it has no rows")
        try:
            for row in chain(head, rows):
                if not self.only_held_out or isinstance(row.cells, str) or _split(row) in _HELD_OUT:
                    yield self._item(row)
        except Refusal as error:
            yield self._unreadable("", f"{error}, so the rest is not read")

    def _item(self, row: Row) -> Item:
        if isinstance(row.cells, str):
            return self._unreadable(row.place, row.cells)
        try:
            return without_secrets(self._document(row, row.cells))
        except Refusal as error:
            return self._unreadable(row.place, error)

    def _unreadable(self, place: str, cause: object) -> Unreadable:
        where = f"{self.name} {place}".strip()
        return Unreadable(id=f"table:{where}", source="table", reason=f"{where}: {cause}")

    @cached_property
    def _first_choice(self) -> int | None:
        """Read apart from the stream, so that no rows wait in memory with their pictures."""
        rows = islice(read_rows(self.path, self.settings.columns), _SAMPLED_ROWS)
        return wording.first_index(x.cells for x in rows if not isinstance(x.cells, str))

    def _document(self, row: Row, cells: Cells) -> Document:
        said: dict[Column, str]
        said = {role: plain(cell) for role, cell in cells.roles.items() if role != "choices"}
        if wording.has_only_money(said.get("solution") or said.get("answer", "")):
            said |= {
                x: said[x].replace("\\$", "$").replace("$", "\\$") for x in _PROSE if x in said
            }
        trace, own_id = trace_of(cells), said.get("id") or row.key
        if not (problem := PLACEHOLDER.sub("", said.get("problem", "")).strip()):
            raise Refusal("its problem is empty")
        if self.path.name == "data.json" and self.path.with_name(_GEOMETRY3K_PICTURE).is_file():
            trace.given.append(Drawing(_GEOMETRY3K_PICTURE))
        # ScienceQA keeps each problem's picture in a folder of its own.
        folder = f"{said['split']}/{own_id}" if own_id and "split" in said else ""
        draft = _Draft(lambda number, cell: self.pictures.figure(number, cell, self.path, folder))
        choices = wording.choices_of(cells.roles.get("choices"))
        listed = "\n".join(f"({key}) {as_formula(text)}" for key, text in choices.items())
        draft.add(said.get("context", ""), "context")
        draft.add(problem, "problem")
        draft.add(listed, "problem", "list")
        for each in trace.given:
            draft.add(each, "problem")
        working = "" if trace.steps else said.get("solution", "")
        working, answer = wording.worked(working, said.get("answer") or trace.answer)
        if choices and answer and ("answer" in said or not working):
            first = self._first_choice if answer.isdecimal() else None
            answer = wording.chosen(answer, choices, first)
        answer = as_formula(answer)
        for step in trace.steps or [working]:
            draft.add(step, "solution")
        if answer:
            draft.add(f"{ANSWER_LEAD}{answer}" if working or trace.steps else answer, "solution")
        stated = spdx(said["licence"]) if "licence" in said else self._licence
        notices = notices_in(Passage(each.text) for each in draft.blocks)
        # A problem may well be about licences, so a legal word alone counts for nothing here.
        notices = [each for each in notices if each.holders or not each.is_doubt]
        posed = [said.get("context"), problem, choices, [x.sha256 for x in draft.figures]]
        digest = xxh3_64_hexdigest(repr(posed).encode())
        short, holes = with_maths(answer) or None, [*_holes(said, cells, bool(trace.given))]
        if not self.settings.held_out and (split := _split(row)) in _HELD_OUT:
            holes.append(f'it is of the {split} split; set columns.split = "" to read it')
        return Document(
            id=f"table:{self.name}:{own_id or digest}".replace("#", "-"),
            source="table",
            section=f"table:{digest}",
            licence=licence_under(notices, Inherited(stated, frozenset())).cautious,
            attribution=said.get("attribution") or self.location.name,
            origin=f"{self.location.url}{self.name}#{row.place.replace(' ', '-')}",
            form="example" if working or trace.steps else "exercise",
            blocks=tuple(draft.blocks),
            figures=tuple(draft.figures),
            answer=short,
            holes=(*draft.holes, *holes),
            chain=draft.chain(short) if trace.steps else None,
        )


def _split(row: Row) -> str:
    cell = "" if isinstance(row.cells, str) else row.cells.roles.get("split", "")
    return str(cell).strip().lower()


def _holes(said: Mapping[Column, str], cells: Cells, has_picture: bool) -> Iterator[str]:
    asked = f"{said.get('context', '')}\n{said['problem']}"
    if not has_picture and (_LINKED_PICTURE.search(asked) or PLACEHOLDER.search(asked)):
        yield "its problem shows a picture that the row does not have"
    for name, cell in cells.validity.items():
        if str(cell).strip().lower() not in ("yes", "true"):
            yield f"its {name} is {str(cell)[:60]!r}"


class _Draft:
    def __init__(self, figure: Callable[[int, Any], Figure]) -> None:
        self._figure = figure
        self.blocks: list[Block] = []
        self.figures: list[Figure] = []
        self.holes: list[str] = []

    def add(self, what: str | Drawing, part: Part, kind: Literal["text", "list"] = "text") -> None:
        if isinstance(what, Drawing):
            try:
                found = self._figure(len(self.figures) + 1, what.cell)
                self._show(found.model_copy(update={"description": what.description}), part)
            except Refusal as error:
                self.holes.append(str(error))
            return
        for place, piece in enumerate(_ASYMPTOTE.split(what)):
            if place % 2:
                markup = f"{REDRAWN}Asymptote:\n{piece.strip()}"
                self._show(numbered(len(self.figures) + 1, markup=markup), part)
            elif text := piece.strip():
                self.blocks.append(Block(kind=kind, text=with_maths(text), part=part))

    def _show(self, figure: Figure, part: Part) -> None:
        self.figures.append(figure)
        self.blocks.append(Block(kind="figure", text=figure.label, part=part, figure=figure.id))

    def chain(self, answer: str | None) -> Chain:
        """An image's words are filled in once its figure is described."""
        steps = []
        for place, block in enumerate(self.blocks):
            part: Part = "solution" if block.part == "solution" else "problem"
            step = Step(id=place, tag="TEXT", text=block.text, author="source", part=part)
            if block.figure:
                role = "given" if part == "problem" else "reasoning"
                image = {"tag": "IMAGE", "text": "", "figure": block.figure, "role": role}
                step = step.model_copy(update=image)
            steps.append(step)
        language = language_of(" ".join(step.text for step in steps))
        return Chain(steps=tuple(steps), answer=answer, language=language)
