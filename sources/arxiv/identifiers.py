"""arXiv ids, alone or in URLs, file names and lines of text."""

import re
from typing import NamedTuple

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


class ArxivId(NamedTuple):
    base: str
    version: int | None = None

    def __str__(self) -> str:
        return f"{self.base}v{self.version}" if self.version else self.base


def parse_id(text: str) -> ArxivId | None:
    """The id that an id, a URL, a DOI or the name of a downloaded file stands for."""
    bare = _ALONE.fullmatch(text.strip())
    match = _ID.fullmatch(bare[1]) if bare else None
    return _from_match(match) if match else None


def ids_in(text: str) -> tuple[list[ArxivId], str]:
    """Every id in the text, and the text without them."""
    return [_from_match(match) for match in _ID.finditer(text)], _ID.sub(" ", text)


def _from_match(match: re.Match[str]) -> ArxivId:
    base = match["new"] or f"{match['archive'].lower()}/{match['old']}"
    return ArxivId(base, int(match["version"]) if match["version"] else None)
