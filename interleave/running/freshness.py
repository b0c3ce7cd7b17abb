"""Tells, without reading a document, that a finished run would come out the same again."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from interleave.publishing.rejections import Rejections
from interleave.publishing.report import REPORT_FILE, Report
from interleave.recipes.recipe import Recipe, existing
from interleave.storage import corpus
from interleave.storage.parse_cache import Stamps
from interleave.storage.stamps import code_stamp, path_stamp, stamp_of
from schemas.document import Document, Item
from schemas.files import write_lines
from schemas.outcome import WAITING
from schemas.pictures import archive_of
from sources.licences import licence_files, terms_files
from sources.pieces import Interrupted, Piece, picture_files
from sources.settings import SourceSettings

FILE = ".finished.json"
_OUTPUTS = "shards", "decisions", "ballots", corpus.FILE
_WORTH_ANOTHER_TRY = "model/request", "model/too-long", "model/unreadable", WAITING


class Freshness:
    def __init__(self, recipe: Recipe, folder: Path, rejections: Rejections) -> None:
        self._folder = folder.resolve()
        self._settings = stamp_of(code_stamp(), Path.cwd(), recipe.model_dump(), rejections)
        # Each input is stamped before it is read, so a change during the run shows next time.
        self._inputs: dict[str, str] = {}
        # The user's own code may read anything.
        self._is_repeatable = not (recipe.gates.checks or any(x.reader for x in recipe.sources))
        for source in recipe.sources:
            self.named_by(source)
        self._watch(_named_paths(recipe))

    def holds(self) -> bool:
        if not (self._folder / FILE).is_file() or not (self._folder / REPORT_FILE).is_file():
            return False
        stored = (self._folder / FILE).read_text(encoding="utf-8")
        return self.still(json.loads(stored)["inputs"]) and stored.strip() == self._state()

    def still(self, inputs: Stamps) -> bool:
        return all(self._stamp(name) == stamp for name, stamp in inputs.items())

    def named_by(self, source: SourceSettings) -> Stamps:
        """A remote source is fetched once and kept, so its name stands for it."""
        names = filter(None, (source.location, source.metadata_snapshot))
        paths = [*filter(None, map(existing, names))]
        if path := existing(source.location):
            # A licence file above a folder of designs makes that folder part of a repository.
            paths += (file for each in path.resolve().parents for file in licence_files(each))
            if path.is_file():
                paths += terms_files(path.parent)
                self._is_repeatable &= source.kind != "oogiri"  # Its pictures lie elsewhere.
        return self._watch(paths)

    def note(self, found: Piece | Item) -> Stamps | None:
        """The files that it rests on. None where that is not all, or they are not known."""
        if isinstance(found, Piece) and found.root:
            return self._watch([found.root])
        if isinstance(found, Piece | Interrupted):
            self._is_repeatable = False
            return None
        if not isinstance(found, Document):
            return {}
        if found.source != "table":  # A contest depends on the other sources too.
            return None
        self._is_repeatable &= not found.holes  # A missing picture may come.
        stamps = self._watch(archive_of(file) or file for file in map(Path, picture_files(found)))
        return None if found.holes else stamps

    def forget(self) -> None:
        """Before the corpus is replaced: the old report no longer describes the folder."""
        (self._folder / FILE).unlink(missing_ok=True)
        (self._folder / REPORT_FILE).unlink(missing_ok=True)

    def record(self, report: Report) -> None:
        unfinished = any(each.cause.startswith(_WORTH_ANOTHER_TRY) for each in report.causes)
        if self._is_repeatable and not (unfinished or report.planted.waiting):
            write_lines(self._folder / FILE, [self._state()])

    def _watch(self, paths: Iterable[Path]) -> Stamps:
        """The stamp of each, or of a folder around it that is watched already."""
        stamps = {}
        for path in (each.expanduser().resolve() for each in paths):
            names = (str(each) for each in (*path.parents[::-1], path))
            name = next(filter(self._inputs.__contains__, names), str(path))
            stamps[name] = self._stamp(name)
        return stamps

    def _stamp(self, name: str) -> str:
        if name not in self._inputs:
            self._inputs[name] = path_stamp(Path(name), ignoring=self._folder)
        return self._inputs[name]

    def _state(self) -> str:
        outputs = [path_stamp(self._folder / name) for name in _OUTPUTS]
        state = {"settings": self._settings, "inputs": self._inputs, "outputs": outputs}
        return json.dumps(state, sort_keys=True)


def _named_paths(recipe: Recipe) -> Iterator[Path]:
    yield from filter(None, [existing(recipe.shards.tokenizer)])
    yield from recipe.screen.benchmarks
    yield from (folder / corpus.FILE for folder in recipe.screen.earlier_runs)
    yield from filter(None, (recipe.writer.prompts, recipe.gates.calibration))
