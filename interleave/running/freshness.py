"""Tells, without reading a document, that a finished run would come out the same again."""

import json
from collections.abc import Iterator
from pathlib import Path

from interleave.publishing.rejections import Rejections
from interleave.publishing.report import REPORT_FILE, Report
from interleave.recipes.recipe import Recipe, existing
from interleave.storage import corpus
from interleave.storage.stamps import code_stamp, path_stamp, stamp_of
from schemas.document import Document
from schemas.files import write_lines
from schemas.outcome import WAITING
from schemas.pictures import archive_of
from sources.licences import licence_files
from sources.pieces import Interrupted, Piece

FILE = ".finished.json"
_OUTPUTS = "shards", "decisions", "ballots", corpus.FILE
_WORTH_ANOTHER_TRY = "model/request", "model/too-long", "model/unreadable", WAITING


class Freshness:
    def __init__(self, recipe: Recipe, folder: Path, rejections: Rejections) -> None:
        self._folder = folder.resolve()
        self._settings = stamp_of(code_stamp(), Path.cwd(), recipe.model_dump(), rejections)
        # Each input is stamped before it is read, so a change during the run shows next time.
        self._inputs: dict[str, str] = {}
        self._is_repeatable = not any(each.reader for each in recipe.sources)
        for path in _named_paths(recipe):
            self._watch(path.expanduser().resolve())

    def holds(self) -> bool:
        if not (self._folder / FILE).is_file() or not (self._folder / REPORT_FILE).is_file():
            return False
        stored = (self._folder / FILE).read_text(encoding="utf-8")
        for name in json.loads(stored)["inputs"]:
            self._watch(Path(name))
        return stored.strip() == self._state()

    def note(self, found: object) -> None:
        if isinstance(found, Piece) and found.root:
            self._watch(found.root)
        elif isinstance(found, Piece | Interrupted):
            self._is_repeatable = False
        elif isinstance(found, Document) and found.source == "table":
            self._is_repeatable &= not found.holes  # A missing picture may come.
            for file in (Path(file) for each in found.figures for file in each.files):
                self._watch(archive_of(file) or file)

    def forget(self) -> None:
        """Before the corpus is replaced: the old report no longer describes the folder."""
        (self._folder / FILE).unlink(missing_ok=True)
        (self._folder / REPORT_FILE).unlink(missing_ok=True)

    def record(self, report: Report) -> None:
        unfinished = any(each.cause.startswith(_WORTH_ANOTHER_TRY) for each in report.causes)
        if self._is_repeatable and not (unfinished or report.planted.waiting):
            write_lines(self._folder / FILE, [self._state()])

    def _watch(self, path: Path) -> None:
        if not any(str(each) in self._inputs for each in (path, *path.parents)):
            self._inputs[str(path)] = path_stamp(path, ignoring=self._folder)

    def _state(self) -> str:
        outputs = [path_stamp(self._folder / name) for name in _OUTPUTS]
        state = {"settings": self._settings, "inputs": self._inputs, "outputs": outputs}
        return json.dumps(state, sort_keys=True)


def _named_paths(recipe: Recipe) -> Iterator[Path]:
    """A remote source is fetched once and kept, so its name stands for it."""
    names = [each.location for each in recipe.sources]
    names += [each.metadata_snapshot for each in recipe.sources if each.metadata_snapshot]
    yield from filter(None, map(existing, (*names, recipe.shards.tokenizer)))
    for file in filter(None, (existing(each.location) for each in recipe.sources)):
        if file.is_file():
            yield from (*licence_files(file.parent), file.with_name("README.md"))
    yield from (*recipe.screen.benchmarks, *recipe.gates.own_files())
    yield from (folder / corpus.FILE for folder in recipe.screen.earlier_runs)
    yield from filter(None, (recipe.writer.prompts, recipe.gates.calibration))
