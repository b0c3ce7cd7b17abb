"""A run's own copies of the source pictures that its chains show, so that sources may move."""

import re
from collections.abc import Iterable
from hashlib import sha256
from pathlib import Path

from schemas.document import Figure
from schemas.files import write_cached
from schemas.outcome import Outcome
from schemas.pictures import picture_bytes

FOLDER = "source-images"
_DIGEST = re.compile("[0-9a-f]{64}")


def shown_files(outcome: Outcome) -> dict[str, str]:
    """By its hash, each file of a figure that the chain shows."""
    if not (outcome.chain and outcome.document and outcome.document.figures):
        return {}
    shown = {step.figure for step in outcome.chain.steps}
    figures = (each for each in outcome.document.figures if each.id in shown)
    # A figure that did not decode has files but no hashes.
    return dict(pair for each in figures for pair in zip(each.sha256, each.files, strict=False))


def keep_copies(folder: Path, outcome: Outcome) -> None:
    """Copies, not links, since an editor may save into the very same file.

    A file that is already gone or changed is left for `render` to report.
    """
    for digest, file in shown_files(outcome).items():
        if not (copy := _path(folder, digest)).is_file():
            try:
                content = picture_bytes(file)
            except OSError:
                continue
            if sha256(content).hexdigest() == digest:
                write_cached(copy, content)


def with_copies(folder: Path, outcome: Outcome) -> Outcome:
    """Its figures name the run's copies where it has them, and else still the source's files."""
    if not (outcome.document and outcome.document.figures):
        return outcome

    def copied(figure: Figure) -> Figure:
        copies = [_path(folder, digest).absolute() for digest in figure.sha256]
        is_whole = copies and all(map(Path.is_file, copies))
        return figure.model_copy(update={"files": tuple(map(str, copies))}) if is_whole else figure

    figures = tuple(map(copied, outcome.document.figures))
    document = outcome.document.model_copy(update={"figures": figures})
    return outcome.model_copy(update={"document": document})


def prune_copies(folder: Path, outcomes: Iterable[Outcome]) -> int:
    """Deletes the copies that none of these chains shows, and returns their number."""
    shown = {digest for each in outcomes for digest in shown_files(each)}
    ours = (path for path in (folder / FOLDER).glob("??/*") if _DIGEST.fullmatch(path.name))
    stale = [path for path in ours if path.name not in shown]
    for path in stale:
        path.unlink()
    return len(stale)


def _path(folder: Path, digest: str) -> Path:
    return folder / FOLDER / digest[:2] / digest
