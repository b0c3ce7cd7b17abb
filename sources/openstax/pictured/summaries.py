"""Recovers a table of undescribed pictures from the table's own summary."""

import re
from collections.abc import Collection
from dataclasses import replace

from sources.openstax.cnxml import CNXML, Element
from sources.openstax.items import owner
from sources.openstax.pictured.narration import is_instruction
from sources.openstax.pictured.transcript import transcribed_steps, with_diagrams
from sources.openstax.pictures import alt_text, is_diagram, meaningful
from sources.openstax.tables import Cell, Row, working_lines
from sources.textbook.piece import Piece
from sources.textbook.wording import numbers, terms

_PART_LABEL = re.compile(r"\([a-z]\)")
_CHECK = re.compile(r"(Step \d\. )?Check\b")
_ASKS_FOR_DRAWING = re.compile(r"\b(draw|graph|sketch|plot|shade|figure)\b", re.I)
_STARTS_CHECK = re.compile(r"\b(check|verify)", re.I)
_AFTER_DRAWING = re.compile(r"Below|Under|Step \d|.*\b(notation|column|cell)\b")
_DRAWN = re.compile(r"\b(label|line\b|side|radius|shaded|bracket|tick)")
_MATHS = re.compile(r"\b(equals?|plus|minus|times|divided|over|than)\b|[=+]")
# One picture holds a step or two. A summary with more to add is retelling the printed rows.
_STEPS_PER_PICTURE = 3
# A line is told by a summary that has this share of its terms.
_TOLD = 0.6
_WORDS_PER_PICTURE = 3


def summary_of(table: Element) -> str:
    return max((meaningful(table.get(key)) for key in ("summary", "aria-label")), key=len)


def fault(table: Element, pictures: int) -> str | None:
    """Why the summary cannot stand in. Some were pasted from another example and never edited."""
    summary = summary_of(table)
    if len(summary.split()) < _WORDS_PER_PICTURE * (pictures + 1):
        return "its table has no summary of it"
    if pictures > 1 and len(_MATHS.findall(summary)) < pictures:
        return "its table's summary leaves out the working"
    told = numbers(summary)
    if (pictures > 1 and _share(_beside(table), told) < 0.5) or not _follows_problem(table, told):
        return "its table's summary has other numbers than the problem"
    return None


def _beside(table: Element) -> set[float]:
    """The telling numbers in the rows that have an undescribed picture."""
    rows = [
        _words(row)
        for row in table.iter(CNXML + "row")
        if not all(map(alt_text, row.iter(CNXML + "media")))
    ]
    return set(numbers(" ".join(rows))) - {0, 1, 2}


def _follows_problem(table: Element, told: list[float]) -> bool:
    """The summary either works on one part of the problem, or starts from earlier results."""
    item = owner(table)
    problem = None if item is None else item.find(f".//{CNXML}problem")
    if item is None or problem is None or problem in table.iterancestors():
        return True
    parts = [numbers(part) for part in re.split(r"[ⓐ-ⓩ]|\([a-z]\)", _words(problem))]
    if not any(parts) or any(part and _share(part, told) >= 0.75 for part in parts):
        return True
    tables = list(item.iter(CNXML + "table"))
    earlier = [summary_of(each) for each in tables[: tables.index(table)]]
    known = numbers(" ".join([_words(item), *earlier]))
    return _share(told[:3], known) == 1


def _words(element: Element) -> str:
    return " ".join([*element.itertext(), *map(alt_text, element.iter(CNXML + "media"))])


def _share(wanted: Collection[object], held: Collection[object]) -> float:
    return sum(each in held for each in wanted) / len(wanted) if wanted else 1


def around_picture(
    table: Element, rows: list[Row], blind: list[bool], picture: Piece
) -> list[Piece]:
    """One picture: the printed cells stay, and what else the summary says takes its place."""
    lines = [working_lines(row) for row in rows]
    printed = [terms(" ".join(line.text for line in row)) for row in lines]
    at = blind.index(True)
    own = " ".join(line.text for line in lines[at])
    others = {_opening(line.text) for row in lines if row is not lines[at] for line in row}
    steps = _steps(table)
    rest = [step for step in steps if not _is_printed(terms(step.text), printed)]
    if _CHECK.match(own):
        start = next((n for n, x in enumerate(steps) if n and _STARTS_CHECK.search(x.text)), None)
        rest = [step for step in steps[start:] if step in rest] if start else []
    elif _ASKS_FOR_DRAWING.search(own) or is_diagram(" ".join(step.text for step in rest)):
        description = _drawing(rest, {_opening(x.text) for x in lines[at]} | others, own)
        rest = [replace(picture, description=description)] if description else []
    else:
        rest = [step for step in rest if _opening(step.text) not in others]
        rest = rest if len(rest) <= _STEPS_PER_PICTURE else []
    if not rest:
        return []
    lines[at] += rest
    return [line for row in lines for line in row]


def _opening(text: str) -> str:
    return re.split(r"[.:]", text, maxsplit=1)[0]


def _drawing(steps: list[Piece], printed: set[str], own: str) -> str:
    """The sentences about the drawing, without the working before and after it."""
    drawn: list[str] = []
    for sentence in (each for step in steps for each in re.split(r"(?<=\.) (?=[A-Z])", step.text)):
        is_work = is_instruction(sentence) or sentence in own or _opening(sentence) in printed
        if drawn and (is_work or _AFTER_DRAWING.match(sentence)):
            break
        if sentence.startswith(("Below", "Under")) and is_diagram(sentence):
            return ""  # Its top half was taken for printed text.
        if drawn or (not is_work and (is_diagram(sentence) or _DRAWN.search(sentence))):
            drawn.append(sentence)
    return " ".join(drawn)


def _is_printed(said: frozenset[str | float], rows: list[frozenset[str | float]]) -> bool:
    """A sentence with a number that its row lacks may be the very step that the picture shows."""
    values = {each for each in said if not isinstance(each, str)}
    return any(_share(said, row) >= _TOLD and values <= row for row in rows)


def merged(table: Element, rows: list[Row], blind: list[bool]) -> list[Piece]:
    """The summary's steps, with the diagrams and printed lines that it leaves out put back."""
    steps = _steps(table)
    step_terms = [terms(step.text) for step in steps]
    told = frozenset().union(*step_terms)
    last_blind = len(blind) - 1 - blind[::-1].index(True)
    extras: list[list[Piece]] = [[] for _ in range(len(steps) + 1)]
    at = 0
    for index, row in enumerate(rows):
        start, untold = at, []
        for piece in (piece for cell in row for piece in cell.pieces):
            wanted = terms(piece.text)
            # An instruction whose picture the summary skips would be left without its result.
            orphan = index <= last_blind and (blind[index] or _CHECK.match(piece.text))
            orphan = orphan or (is_instruction(piece.text) and not numbers(piece.text))
            # Once the summary has ended, a remark from an earlier row has no place to go.
            orphan = orphan or (index < last_blind and at == len(steps))
            if piece.kind == "figure" or (
                _share(wanted, told) < _TOLD and (piece.transcribed or not orphan)
            ):
                untold.append(Cell(row[0].entry, [piece]))
                continue
            label = _PART_LABEL.match(piece.text)
            if label and label[0] not in summary_of(table):
                extras[start].append(Piece("text", label[0]))
            if wanted:
                ahead = range(at, len(steps))
                at = next((n + 1 for n in ahead if _share(wanted, step_terms[n]) >= _TOLD), at)
        extras[-1 if index >= last_blind else at] += working_lines(untold)
    pieces = [piece for extra, step in zip(extras, steps, strict=False) for piece in (*extra, step)]
    return with_diagrams(pieces + extras[-1])


def _steps(table: Element) -> list[Piece]:
    return transcribed_steps(summary_of(table))
