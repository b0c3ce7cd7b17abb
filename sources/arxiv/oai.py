"""Metadata from arXiv's OAI-PMH service. The search API carries no licences."""

import json
from collections.abc import Iterator
from pathlib import Path

from lxml import etree

from sources.arxiv.cache import cached
from sources.arxiv.client import Service
from sources.arxiv.faults import PaperError
from sources.arxiv.identifiers import ArxivId
from sources.arxiv.records import Record

_SECONDS_BETWEEN_REQUESTS = 3
_GROUPS = ("cs", "econ", "eess", "math", "q-bio", "q-fin", "stat")
"""Every other archive is in the group `physics`."""


class _UnknownPaperError(Exception):
    """Keeps the answer out of the cache, since the paper may be announced tomorrow."""


class Oai:
    def __init__(self, url: str) -> None:
        self._service = Service(url, _SECONDS_BETWEEN_REQUESTS)

    def record(self, paper: ArxivId) -> Record | None:
        # Only the raw format lists the versions.
        prefix = "arXivRaw" if paper.version else "arXiv"
        query = {"identifier": f"oai:arXiv.org:{paper.base}", "metadataPrefix": prefix}

        def make(to: Path) -> None:
            records = list(_records(self._ask(to, {"verb": "GetRecord", **query})))
            if not records:
                raise _UnknownPaperError
            to.write_text(json.dumps(records[0]), encoding="utf-8")

        try:
            file = cached("records", f"{self._service.name} {paper}", make)
        except _UnknownPaperError:
            return None
        return Record(*json.loads(file.read_bytes()))

    def category(self, name: str) -> Iterator[Record]:
        """Cached only when whole, because the tokens that continue a listing expire."""
        listing = cached(
            "listings", f"{self._service.name} {name}", lambda to: self._list(name, to)
        )
        with listing.open(encoding="utf-8") as lines:
            yield from (Record(*json.loads(line)) for line in lines)

    def _list(self, name: str, to: Path) -> None:
        archive = name.partition(".")[0]
        group = archive if archive in _GROUPS else "physics"
        query = {"metadataPrefix": "arXiv", "set": f"{group}:{name.replace('.', ':')}"}
        with to.open("w", encoding="utf-8") as file:
            while query:
                page = self._ask(to.with_name("page"), {"verb": "ListRecords", **query})
                file.writelines(
                    json.dumps(each) + "\n" for each in _records(page) if each.is_in(name)
                )
                token = _text(page, ".//{*}resumptionToken")
                query = {"resumptionToken": token} if token not in ("", *query.values()) else {}
            if not file.tell():
                raise PaperError(f"{self._service.name} lists no papers in the category {name}")

    def _ask(self, to: Path, query: dict[str, str]) -> etree._Element:
        self._service.fetch(to, query=query)
        try:
            page = etree.fromstring(to.read_bytes(), etree.XMLParser(resolve_entities=False))
        except etree.XMLSyntaxError:
            page = None
        if page is None or etree.QName(page).localname != "OAI-PMH":
            raise PaperError(f"{self._service.name} did not answer in OAI-PMH")
        for error in page.iterfind("{*}error"):
            if error.get("code") not in ("idDoesNotExist", "noRecordsMatch"):
                raise PaperError(f"{self._service.name} answered {error.get('code')}")
        return page


def _records(page: etree._Element) -> Iterator[Record]:
    for entry in page.iterfind(".//{*}metadata/*"):
        people = (
            f"{_text(author, '{*}forenames')} {_text(author, '{*}keyname')}".strip()
            for author in entry.iterfind("{*}authors/{*}author")
        )
        yield Record(
            id=_text(entry, "{*}id"),
            title=_text(entry, "{*}title"),
            authors=", ".join(people) or _text(entry, "{*}authors"),
            categories=_text(entry, "{*}categories"),
            licence_url=_text(entry, "{*}license"),
            versions=len(entry.findall("{*}version")),
        )


def _text(element: etree._Element, path: str) -> str:
    return " ".join((element.findtext(path) or "").split())
