"""arXiv ids, alone or in URLs, file names and lists."""

import re
from pathlib import Path
from typing import NamedTuple

from schemas.errors import InterleaveError

_MONTH = r"\d\d(?:0[1-9]|1[0-2])"
# Ids had four digits after the point until the end of 2014, and have had five since.
_NEW = rf"(?:(?=0[7-9]|1[0-4]){_MONTH}\.\d{{4}}|(?=1[5-9]|[2-9]){_MONTH}\.\d{{5}})"
_ARCHIVES = """acc-phys adap-org alg-geom ao-sci astro-ph atom-ph bayes-an chao-dyn chem-ph cmp-lg
comp-gas cond-mat cs dg-ga funct-an gr-qc hep-ex hep-lat hep-ph hep-th math-ph math mtrl-th nlin
nucl-ex nucl-th patt-sol physics plasm-ph q-alg q-bio quant-ph solv-int supr-con"""
_ID = re.compile(
    rf"(?:(?<=arxiv)|(?<=arxiv\.)|(?<![a-z\d.]))(?:(?P<new>{_NEW})"
    rf"|(?P<archive>{'|'.join(_ARCHIVES.split())})(?:\.[a-z-]+)?[/_]?(?P<old>{_MONTH}\d{{3}}))"
    r"(?:v(?P<version>[1-9]\d?))?(?!\d)",
    re.I,
)
_ALONE = re.compile(
    r"(?i)(?:(?:https?://)?(?:\w+\.)*(?:arxiv\.org/[a-z-]+/|doi\.org/))?(?:10\.48550/)?"
    r"(?:arxiv[:._ -]*)?(.+?)(?:\.(?:pdf|tar|tgz|gz|zip|tex))*/?(?:[?#].*)?"
)
_DAMAGED = re.compile(r"(?<![\w./])\d?\d(?:0[1-9]|1[0-2])[.,]\d+")


class ArxivId(NamedTuple):
    base: str
    version: int | None = None

    def __str__(self) -> str:
        return f"{self.base}v{self.version}" if self.version else self.base


class BadLine(NamedTuple):
    number: int
    cause: str


def parse_id(text: str) -> ArxivId | None:
    """The id that an id, a URL, a DOI or the name of a downloaded file stands for."""
    bare = _ALONE.fullmatch(text.strip())
    match = _ID.fullmatch(bare[1]) if bare else None
    return _from_match(match) if match else None


def listed_ids(file: Path) -> list[ArxivId | BadLine]:
    """Every id in the file, once. Titles and headers above the first id are passed over."""
    entries: list[ArxivId | BadLine] = []
    text = file.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.splitlines(), 1):
        line = re.sub(r"(^\W*|\s)#(?!\d+\b[^.]).*", "", line)
        ids = [_from_match(match) for match in _ID.finditer(line)]
        entries += ids
        rest = _ID.sub(" ", line)
        # Beside a sound id, a number is another column, unless the line holds only numbers.
        if (not ids or not re.search(r"[a-zA-Z]", rest)) and (damaged := _DAMAGED.search(rest)):
            advice = "a spreadsheet may have read it as a number, so format the column as text"
            entries.append(BadLine(number, f"{damaged[0]} is not an arXiv id: {advice}"))
        elif entries and not ids and re.search(r"\w", line):
            entries.append(BadLine(number, f"no arXiv id in {line.strip()[:60]!r}"))
    if not entries:
        raise InterleaveError(
            f"{file.name} holds no arXiv id such as 2312.02439; a list must be saved as UTF-8 text"
        )
    return list(dict.fromkeys(entries))


def _from_match(match: re.Match[str]) -> ArxivId:
    base = match["new"] or f"{match['archive'].lower()}/{match['old']}"
    return ArxivId(base, int(match["version"]) if match["version"] else None)
