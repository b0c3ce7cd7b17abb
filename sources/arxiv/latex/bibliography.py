"""Citation keys to authors and years, from `.bib` files, `.bbl` files or the paper itself."""

import logging
import re
from functools import cached_property
from typing import NamedTuple

from bibtexparser.entrypoint import parse_string
from bibtexparser.middlewares.names import (
    parse_single_name_into_parts,
    split_multiple_persons_names,
)

from sources.arxiv.folder import TEX_SUFFIXES, PaperFolder
from sources.arxiv.latex.characters import plain

logging.getLogger("bibtexparser").setLevel(logging.CRITICAL)

_ENTRY = re.compile(r"@[a-zA-Z]+\s*\{\s*([^,\s{}=]+)\s*,")
_BIBITEM = re.compile(r"\\bibitem\s*(?:\[(.{0,2000}?)\])?[\s%]*\{([^{}]+)\}", re.S)
_BIBLATEX = re.compile(r"\\entry\{([^{}]+)\}(.*?)(?:\\endentry|\Z)", re.S)
_YEAR = re.compile(r"(?<![\d.])(?:1[6-9]|20)\d\d(?!\d|\.\d)")
_MARKUP = re.compile(
    r"\\(?:bib(?:info|field)\s*\{\w+\}|[a-zA-Z]*(?:font|Open)|protect|citeauthoryear)"
)


class Work(NamedTuple):
    authors: str
    year: str


class Bibliography:
    def __init__(self, folder: PaperFolder) -> None:
        self._folder = folder
        self._works: dict[str, Work | None] = {}

    def cite(self, command: str, keys: list[str], before: str, after: str) -> str:
        works = [self.work(key) or Work(key, "") for key in keys]
        name = command.lower()
        if "author" in name or "year" in name:
            text = ", ".join(work.authors if "author" in name else work.year for work in works)
            return f"({text})" if name.endswith("par") else text
        if name in ("\\citet", "\\textcite", "\\newcite", "\\citetalias", "\\citeasnoun"):
            notes = [[work.year] for work in works]
            notes[-1].append(after)
            dates = (", ".join(filter(None, each)) for each in notes)
            named = (
                f"{w.authors} ({d})" if d else w.authors for w, d in zip(works, dates, strict=True)
            )
            return f"{before} {', '.join(named)}".strip()
        text = "; ".join(", ".join(filter(None, work)) for work in works)
        text = f"{before} {text}".strip() + (f", {after}" if after else "")
        return text if name in ("\\citealt", "\\citealp") else f"({text})"

    def work(self, key: str) -> Work | None:
        if key not in self._works:
            entry = self._entries.get(key.lower())
            self._works[key] = (entry and _from_bibtex(entry)) or self._typeset(key)
        return self._works[key]

    def _typeset(self, key: str) -> Work | None:
        if key not in self._items:
            return None
        label, text = self._items[key]
        if families := re.findall(r"family=\{(.+?)\},?\s*%?\n", text.partition("\\strng")[0]):
            year = re.search(r"\\field\{year\}\{(\d+)", text)
            return Work(_short([plain(each) for each in families]), year[1] if year else "")
        label = plain(_MARKUP.sub("", label).replace("}{", "}|{"))
        if named := re.match(r"(?:.*\|(?=.*\|))?([^(|]+?)[ ,(|]+(\d{4})", label):
            return Work(named[1], named[2])
        return _from_prose(plain(_MARKUP.sub("", text).replace("\\newblock", " | ")))

    @cached_property
    def _entries(self) -> dict[str, str]:
        """Unparsed, since a shared `.bib` file holds far more than the paper cites."""
        entries: dict[str, str] = {}
        for text in map(self._folder.text, self._folder.with_suffix(".bib")):
            for key, _, entry in _sections(_ENTRY, text, key=1):
                entries.setdefault(key.lower(), entry)
        return entries

    @cached_property
    def _items(self) -> dict[str, tuple[str, str]]:
        items: dict[str, tuple[str, str]] = {}
        for text in map(self._folder.text, self._folder.with_suffix(*TEX_SUFFIXES, ".bbl")):
            items |= {key: ("", entry) for key, entry in _BIBLATEX.findall(text)}
            for key, head, entry in _sections(_BIBITEM, text, key=2):
                items[key] = head[1] or "", entry[:1000]
        return items


def _sections(
    pattern: re.Pattern[str], text: str, key: int
) -> list[tuple[str, re.Match[str], str]]:
    """Each match's key, the match, and the text from there to the next."""
    heads = list(pattern.finditer(text))
    ends = [each.start() for each in heads[1:]] + [len(text)]
    return [(h[key].strip(), h, text[h.end() : end]) for h, end in zip(heads, ends, strict=False)]


def _from_bibtex(body: str) -> Work | None:
    library = parse_string("@misc{key," + body, parse_stack=[])
    for entry in library.entries:
        fields = {
            each.key.lower(): re.sub(r'(?s)^["{](.*)["}]$', r"\1", each.value)
            for each in entry.fields
            if each.key.lower() in ("author", "editor", "title", "year", "date")
        }
        year = _YEAR.search(fields.get("year") or fields.get("date") or "")
        people = split_multiple_persons_names(fields.get("author") or fields.get("editor") or "")
        names = [_surname(each) for each in (people if len(people) < 3 else [people[0], "others"])]
        names = names or [plain(fields.get("title", ""))]
        if names[0]:
            return Work(_short(names), year[0] if year else "")
    return None


def _surname(person: str) -> str:
    parts = parse_single_name_into_parts(person, strict=False)
    return plain(" ".join(parts.von + parts.last))


def _from_prose(entry: str) -> Work | None:
    """A typeset entry starts with its authors, as `A. Smith and B. Jones` or `Smith, A.`."""
    authors = re.split(r"[|“\"(:]|(?<=[a-z]{2})\.|\d", entry)[0]
    names = []
    for person in re.split(r",|&|;|\band\b", authors.replace(" et al", ", others")):
        words = [each for each in person.split() if not re.fullmatch(r"(\w\.-?)*[A-Z]{0,2}", each)]
        names += words[-1:] if len(words) < 4 else []
    years = _YEAR.findall(entry)
    return Work(_short(names), years[-1] if years else "") if names else None


def _short(surnames: list[str]) -> str:
    if len(surnames) > 2 or "others" in surnames[1:]:
        return f"{surnames[0]} et al."
    return " and ".join(surnames)
