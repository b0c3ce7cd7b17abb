"""The most cited papers of a category, by Semantic Scholar's counts."""

import json
import os
from pathlib import Path

from schemas.errors import InterleaveError
from schemas.licence import licence_class
from sources.arxiv.cache import cached
from sources.arxiv.client import RefusedError, Service
from sources.arxiv.faults import PaperError
from sources.arxiv.records import Metadata, Record
from sources.settings import SourceSettings

_BATCH = 500
_SECONDS_BETWEEN_REQUESTS = 1


class _NoneKnownError(Exception):
    """The index lags arXiv by days, so a batch of new papers stays out of the cache."""


def most_cited(
    count: int, category: str, metadata: Metadata, settings: SourceSettings
) -> list[Record]:
    """Licences are sifted first, so that all `count` papers can be used."""
    key = os.environ.get(settings.citations_key_env, "").strip()
    service = Service(
        settings.citations_url, _SECONDS_BETWEEN_REQUESTS, {"x-api-key": key} if key else {}
    )
    try:
        admitted = {
            record.id: record
            for record in metadata.category(category)
            if licence_class(record.licence) in settings.licence_classes
        }
        ids = sorted(admitted)
        citations: dict[str, int] = {}
        for start in range(0, len(ids), _BATCH):
            citations |= _citations(ids[start : start + _BATCH], service)
    except PaperError as error:
        raise InterleaveError(f"cannot rank {category}: {error}") from None
    if not ids:
        classes = ", ".join(settings.licence_classes)
        raise InterleaveError(f"no paper in the category {category} has a licence in: {classes}")
    return [admitted[each] for each in sorted(ids, key=lambda each: -citations[each])[:count]]


def _citations(ids: list[str], service: Service) -> dict[str, int]:
    def make(to: Path) -> None:
        body = {"ids": [f"ARXIV:{each}" for each in ids]}
        try:
            service.fetch(to, "/paper/batch", {"fields": "citationCount"}, body)
        except RefusedError as error:
            if error.status == 400 and b"no valid paper ids" in to.read_bytes().lower():
                raise _NoneKnownError from None
            raise
        try:
            # A paper that the service does not know is a null in its place.
            counts = [
                int((row or {}).get("citationCount") or 0) for row in json.loads(to.read_bytes())
            ]
            to.write_text(json.dumps(dict(zip(ids, counts, strict=True))), encoding="utf-8")
        except (ValueError, AttributeError, TypeError):
            raise PaperError(f"{service.name} did not answer with a count for each paper") from None

    try:
        file = cached("citations", f"{service.name} {ids}", make)
    except _NoneKnownError:
        return dict.fromkeys(ids, 0)
    counts: dict[str, int] = json.loads(file.read_bytes())
    return counts
