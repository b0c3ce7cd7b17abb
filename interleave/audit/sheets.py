"""A batch as a file, for a reviewer who does not have the tool."""

import csv
import re
from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from hashlib import sha256
from itertools import zip_longest
from math import ceil
from pathlib import Path

from rich.cells import cell_len

from interleave.audit.audited import AuditedRun
from interleave.audit.images import markable_images
from interleave.audit.phrases import words
from interleave.audit.pictures import MEDIA_TYPE, pictures_of
from interleave.audit.views import chain_view, gates_view, page
from interleave.storage.reviews import REASONS, Review
from interleave.vision import PictureError
from schemas.errors import InterleaveError
from schemas.files import replacing
from schemas.outcome import Outcome
from schemas.tagged import review_key
from sources.isolation import PROCESSES

ANSWERS = "verdict", "reason", "needless images", "wrong images", "helpful images", "note"
FINGERPRINT_LEAD = "text-"
"""Keeps a spreadsheet from reading a hash as a number."""
FORMULA_LEAD = r"\s*[=+\-@＝＋－＠]"

_CELL_CHARACTERS = 15_000  # Excel holds 32,767 UTF-16 units, and a character may take two.
_ROW_LINES, _LINE_CHARACTERS = 25, 75
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
# Opened with the wrong separator, a CSV file has cells that begin in the middle of ours.
_INNER_FORMULA = re.compile(r"(?<=[;\t\n])(?=\"*[=+\-@])|(?<=,)(?=\"*[=@])")
_WIDTHS = {"number": 8, "chain": 75, "source": 75, "note": 30}


def write_batch(run: AuditedRun, outcomes: Iterable[Outcome], reviewer: str, out: Path) -> None:
    writers: dict[str, Callable[[Path], object]] = {
        ".html": lambda path: path.write_bytes(_offline_page(run, outcomes, reviewer).encode()),
        ".xlsx": lambda path: _write_workbook(_table(run, outcomes, reviewer, _screenfuls), path),
        ".csv": lambda path: _write_csv(_table(run, outcomes, reviewer, _cellfuls), path),
    }
    if not (write := writers.get(out.suffix.lower())):
        raise InterleaveError(f"{out}: the name must end in {', '.join(writers)}")
    if out.exists():
        raise InterleaveError(f"{out} exists, and may hold verdicts; choose another name")
    with replacing(out) as scratch:
        write(scratch)


def _text_of(outcome: Outcome) -> str:
    assert outcome.chain, "a batch holds only chains"
    return review_key(outcome.chain)


def _encoded_pictures(folder: Path, outcome: Outcome) -> dict[str, bytes]:
    pictures = {}
    for name, encode in pictures_of(folder, outcome).items():
        with suppress(PictureError):  # The page then says that it shows only the description.
            pictures[name] = encode()
    return pictures


def _offline_page(run: AuditedRun, outcomes: Iterable[Outcome], reviewer: str) -> str:
    entries, items, pool = [], {}, {}
    batch, folder = list(outcomes), run.folder
    with ThreadPoolExecutor(PROCESSES) as threads:
        encoded = list(threads.map(partial(_encoded_pictures, folder), batch))
    for outcome, pictures in zip(batch, encoded, strict=True):
        names = {name: sha256(webp).hexdigest()[:16] for name, webp in pictures.items()}
        for name, webp in pictures.items():
            pool[names[name]] = f"data:{MEDIA_TYPE};base64,{b64encode(webp).decode()}"
        entries.append({"id": outcome.id, "key": (key := _text_of(outcome))})
        html = chain_view(outcome, names, run.earlier_rejections(run.by_text[key]))
        items[key] = {"html": html, "gates": gates_view(outcome, names, {}), "pictures": names}
    data = {
        "desk": sha256("".join(items).encode()).hexdigest()[:16],
        "reviewer": reviewer,
        "start": "batch",
        "entries": entries,
        "items": items,
        "pictures": pool,
        "columns": ["fingerprint", "reviewer", *ANSWERS, "id", "revision"],
        "lead": FINGERPRINT_LEAD,
    }
    return page(folder.resolve().name, ("common", "offline", "queue", "chains", "start"), data).html


def _table(
    run: AuditedRun, outcomes: Iterable[Outcome], reviewer: str, cut: Callable[[str], list[str]]
) -> list[list[str]]:
    """A text too long for a cell goes on in the next rows, any of which takes the verdict."""
    rows = [["number", "chain", "source", *ANSWERS, "reviewer", "id", "fingerprint"]]
    for number, outcome in enumerate(outcomes, start=1):
        ends = [*[""] * len(ANSWERS), reviewer, outcome.id, FINGERPRINT_LEAD + _text_of(outcome)]
        chain = _chain_text(outcome, run.earlier_rejections(run.by_text[_text_of(outcome)]))
        cells = zip_longest(cut(chain), cut(_source_text(outcome)), fillvalue="")
        rows += [list(map(_inert, [str(number), *texts, *ends])) for texts in cells]
    return rows


def _cellfuls(text: str, size: int = _CELL_CHARACTERS) -> list[str]:
    return [text[start : start + size] for start in range(0, len(text) or 1, size)]


def _screenfuls(text: str) -> list[str]:
    """Cut between lines, as a row cannot grow past 409 points and would hide the rest."""
    cells, used = [""], 0
    for line in text.splitlines(keepends=True):
        for piece in _cellfuls(line, _ROW_LINES * _LINE_CHARACTERS // 2):
            lines = ceil(cell_len(piece) / _LINE_CHARACTERS) or 1
            if used + lines > _ROW_LINES:
                cells.append("")
                used = 0
            cells[-1] += piece
            used += lines
    return [cell.strip("\n") for cell in cells]


def _inert(cell: str) -> str:
    cell = _CONTROL.sub("\N{REPLACEMENT CHARACTER}", cell)
    return f"'{cell}" if re.match(FORMULA_LEAD, cell) else cell


def _chain_text(outcome: Outcome, earlier: Iterable[tuple[str, Review]]) -> str:
    assert outcome.chain, "a batch holds only chains"
    images = markable_images(outcome)
    numbers = {image.step.id: f" {image.key}" for image in images if image.is_kept}
    lines = [
        f"[{step.tag}{numbers.get(step.id, '')}{', model' * (step.author == 'model')}] {step.text}"
        for step in outcome.chain.steps
    ]
    told = {"SHORT ANSWER": outcome.chain.answer, "SOURCE CORRECTED": outcome.chain.source_error}
    lines += [f"[{name}] {text}" for name, text in told.items() if text]
    lines += [
        f"[EARLIER CHAIN REJECTED] {name}: {words(', '.join(each.faults))}. {each.note}"
        for name, each in earlier
    ]
    pruned = [each for each in images if not each.is_kept and outcome.status == "rejected"]
    return "\n\n".join(lines + [f"[PRUNED IMAGE {each.key}] {each.step.text}" for each in pruned])


def _source_text(outcome: Outcome) -> str:
    assert outcome.document, "a chain has its document"
    figures = {each.id: f"[{each.label}] {each.description}" for each in outcome.document.figures}
    return "\n\n".join(figures.get(b.figure or "", b.text) for b in outcome.document.blocks)


def _write_csv(rows: Sequence[Sequence[str]], path: Path) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows([_INNER_FORMULA.sub(" ", cell) for cell in row] for row in rows)


def _write_workbook(rows: Sequence[Sequence[str]], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book = Workbook()
    sheet, header = book.worksheets[0], rows[0]
    sheet.title, sheet.freeze_panes = "Verdicts", "A2"
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{len(rows)}"
    for number, row in enumerate(rows, start=1):
        opens_a_chain = number > 1 and row[0] != rows[number - 2][0]
        for column, (name, text) in enumerate(zip(header, row, strict=True), start=1):
            cell = sheet.cell(number, column, text or None)
            cell.number_format = "@" if name in ANSWERS else "General"
            cell.alignment = Alignment(wrap_text=True, vertical="top")
            if number == 1:
                cell.font = Font(bold=True)
            if opens_a_chain:
                cell.border = Border(top=Side("medium"))
            if name in (*ANSWERS, "reviewer"):
                cell.fill = PatternFill("solid", fgColor="FFF8E1")
    choices = {"verdict": ["accept", "reject"], "reason": list(map(words, REASONS))}
    for column, name in enumerate(header, start=1):
        letter = get_column_letter(column)
        sheet.column_dimensions[letter].width = _WIDTHS.get(name, 15)
        if name in choices:
            menu = DataValidation("list", formula1=f'"{",".join(choices[name])}"')
            menu.add(f"{letter}2:{letter}{len(rows)}")
            sheet.add_data_validation(menu)
    book.save(path)
