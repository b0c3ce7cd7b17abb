"""A paper's files. Every name that the paper gives is looked up here, and stays inside."""

import json
import os
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from sources.arxiv.encodings import declared_encoding
from sources.arxiv.faults import PaperError
from sources.paths import folded, inside, portable
from sources.texts import LFS_ADVICE, LFS_POINTER, encoding_of

TEX_SUFFIXES = (".tex", ".ltx", ".latex")
_PICTURE_SUFFIXES = (".pdf", ".png", ".jpg", ".jpeg", ".eps", ".ps", ".gif", ".svg", ".webp")
_MAX_FILE_BYTES = 16 << 20
_MAX_TEXT_BYTES = 64 << 20
_MAX_FILES = 20_000
_CLASS = re.compile(r"^[^%\n]*?\\document(?:class|style)\s*(?:\[[^\]]*\])?\s*\{([^}]*)", re.M)
_BEGIN = re.compile(r"^[^%\n]*?\\begin\s*\{document\}", re.M)
_INPUT = re.compile(r"^[^%\n]*?\\(?:input|include|subfile)\b\s*\{?([^\s{}]+)", re.M)
_SIDE_FILE = re.compile(r"supp|append|rebuttal|response|reply|cover|template|sample|example")


class PaperFolder:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._texts: dict[str, str] = {}
        self._files: dict[str, Path | None] = {}
        self._encoding: str | None = None
        self._bytes_left = _MAX_TEXT_BYTES

    @cached_property
    def names(self) -> list[str]:
        """Relative paths of the files. Links to folders are not followed."""
        names: list[str] = []
        for place, folders, files in os.walk(self.root):
            folders[:] = [each for each in folders if not each.startswith((".", "__MACOSX"))]
            prefix = Path(place).relative_to(self.root).as_posix() + "/"
            names += [prefix.removeprefix("./") + each for each in files if each[0] != "."]
            if len(names) > _MAX_FILES:
                raise PaperError(f"the folder holds more than {_MAX_FILES:,} files")
        return sorted(names)

    @cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {folded(portable(name)): name for name in self.names}

    def with_suffix(self, *suffixes: str) -> list[str]:
        named = (name for name in self.names if name.lower().endswith(suffixes))
        return [name for name in named if self._file(name)]

    def text(self, name: str) -> str:
        if name not in self._texts:
            file = self._file(name)
            if file is None:
                raise PaperError(f"{name} is not a file inside the paper's folder")
            size = file.stat().st_size
            self._bytes_left -= size
            if size > _MAX_FILE_BYTES or self._bytes_left < 0:
                raise PaperError(f"{name} takes the paper past 16 MB a file or 64 MB of text")
            text = file.read_text(encoding_of(file), "replace")
            if not text.isascii() and (declared := declared_encoding(text) or self._encoding):
                text = file.read_text(declared, "replace")
            self._texts[name] = text
        return self._texts[name]

    def adopt_encoding_of(self, main: str) -> None:
        """What the main file or its preamble declares holds for each file that declares nothing."""
        declared = map(declared_encoding, map(self.text, [main, *self._inputs(main)]))
        self._encoding = next(filter(None, declared), None)
        if self._encoding:
            self._texts.clear()

    def has(self, name: str, places: Iterable[str]) -> bool:
        paths = (posixpath.join(place, name + end) for place in places for end in ("", ".tex"))
        return self._first(paths) is not None

    def source(self, name: str, places: Iterable[str], suffix: str = ".tex") -> str | None:
        """The relative path of a file to be read as text, or None if it is missing."""
        paths = [posixpath.join(place, name) for place in places]
        candidates = [path + ending for path in paths for ending in (suffix, "")]
        if found := self._first(candidates):
            return found
        if name.startswith("~") or not all(inside(self.root, Path(c)) for c in candidates[:2]):
            raise PaperError(f"it reads {name}, which is outside the paper's folder")
        return None

    def picture(self, name: str, places: Iterable[str]) -> Path | None:
        found = self.picture_name(name, places)
        return self._file(found) if found else None

    def picture_name(self, name: str, places: Iterable[str]) -> str | None:
        stem, suffix = posixpath.splitext(name)
        stems = [name, stem] if suffix.lower() in _PICTURE_SUFFIXES else [name]
        endings = (*_PICTURE_SUFFIXES, "-eps-converted-to.pdf")
        spellings = [name] * (len(stems) - 1) + [s + end for s in stems for end in endings]
        return self._first(
            posixpath.join(place, each) for place in places for each in (*spellings, name)
        )

    def main_files(self) -> list[str]:
        """The files that start a document, with the likeliest to be the paper first."""
        sources = self.with_suffix(*TEX_SUFFIXES)
        usage = self._declared_usage()
        if declared := [name for name in usage if usage[name] == "toplevel" and name in sources]:
            return declared
        sources = [name for name in sources if usage.get(name) != "ignore"]
        candidates = [name for name in sources if _starts_paper(self.text(name))]
        candidates = candidates or [name for name in sources if _BEGIN.search(self.text(name))]
        if not candidates:
            raise PaperError(self._why_no_main_file(sources))
        return sorted(candidates, key=self._claim, reverse=True) if candidates[1:] else candidates

    def _why_no_main_file(self, sources: list[str]) -> str:
        for name in sources:
            if self.text(name).startswith(LFS_POINTER):
                return f"{name} {LFS_ADVICE}"
        if sources:
            return "no .tex file has \\documentclass or \\begin{document}, so it is not LaTeX"
        return "there is no .tex file inside the paper's folder"

    def _claim(self, name: str) -> tuple[bool, bool, bool, int]:
        """Templates, supplements and replies to referees come with many papers."""
        text, (stem, _) = self.text(name), posixpath.splitext(name)
        place = posixpath.dirname(name)
        size = len(text) + sum(len(self.text(each)) for each in self._inputs(name))
        return not _SIDE_FILE.search(stem.lower()), f"{stem}.bbl" in self.names, not place, size

    def _inputs(self, name: str) -> list[str]:
        place = posixpath.dirname(name)
        named = (each.removesuffix(".tex") + ".tex" for each in _INPUT.findall(self.text(name)))
        return [found for each in named if (found := self._first([posixpath.join(place, each)]))]

    def _declared_usage(self) -> dict[str, str]:
        if self._file("00README.json"):
            try:
                entries = json.loads(self.text("00README.json")).get("sources", [])
                return {each["filename"]: each.get("usage", "toplevel") for each in entries}
            except (ValueError, AttributeError, KeyError, TypeError):
                raise PaperError("00README.json is not in arXiv's format") from None
        if self._file("00README.XXX"):
            return dict(re.findall(r"(?m)^\s*(\S+)\s+(toplevel|ignore)", self.text("00README.XXX")))
        return {}

    def _first(self, candidates: Iterable[str]) -> str | None:
        """Papers written on Windows and macOS get the case of their own file names wrong."""
        for candidate in map(posixpath.normpath, candidates):
            known = self._by_spelling.get(folded(portable(candidate)))
            for name in (candidate, known) if known else ():
                if self._file(name):
                    return name
        return None

    def _file(self, name: str) -> Path | None:
        if name not in self._files:
            path = inside(self.root, Path(name))
            self._files[name] = path if path and path.is_file() else None
        return self._files[name]


def holds_paper(place: Path) -> bool:
    """Whether a main file lies in this very folder."""
    folder = PaperFolder(place)
    names = (each.name for each in place.iterdir() if each.suffix.lower() in TEX_SUFFIXES)
    try:
        return any(_starts_paper(folder.text(name)) for name in sorted(names))
    except PaperError:  # Reading it as a paper will report the cause.
        return True


def _starts_paper(text: str) -> bool:
    """Stand-alone pictures and subfiles have a class too."""
    match = _CLASS.search(text) if "\\document" in text else None
    return match is not None and match[1].strip() not in ("standalone", "subfiles")
