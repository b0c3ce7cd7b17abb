"""Requests to arXiv and the citation service, at the pace that their terms allow."""

import logging
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import httpx2
from filelock import FileLock

from schemas.errors import InterleaveError
from sources.arxiv.archives import MAX_BYTES
from sources.arxiv.cache import cache_folder
from sources.arxiv.faults import PaperError
from sources.git import without_credentials
from sources.paths import portable

_ATTEMPTS = 4
_MAX_WAIT_SECONDS = 600
# Callers without a key share one limit at Semantic Scholar, which is often spent.
_CROWDED_SECONDS = 15
_THROTTLED = (406, 429)
"""arXiv says 406 for 429."""
_AGENT = "interleave (builds reasoning chains from openly licensed papers)"

logging.getLogger("httpx2").setLevel(logging.WARNING)  # It would log each URL.


class RefusedError(PaperError):
    """The service has no such thing, or will not give it."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Service:
    def __init__(
        self, url: str, seconds: float, headers: Mapping[str, str] | None = None, refusals: int = 0
    ) -> None:
        """`seconds` pass between requests. More than `refusals` 403s in a row are a block."""
        self.name = without_credentials(url)
        self._url, self._seconds, self._headers = url.rstrip("/"), seconds, dict(headers or {})
        self._refusals, self._refused = refusals, 0

    def fetch(
        self, to: Path, path: str = "", query: Mapping[str, str] | None = None, body: Any = None
    ) -> None:
        """Writes the answer to a file. A `body` is posted as JSON."""
        wait, cause = 0.0, ""
        for attempt in range(_ATTEMPTS):
            time.sleep(wait)
            wait = self._seconds * 2**attempt
            try:
                response = self._paced(to, path, query, body)
            except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
                cause = type(error).__name__  # Its message can quote a header, and so a key.
                continue
            status = response.status_code
            self._refused = self._refused + 1 if status == 403 else 0
            if status == 200:
                return
            if self._refused > self._refusals:
                raise InterleaveError(f"{self.name} refuses us (403), so nothing more is asked")
            cause = f"HTTP {status}"
            if status not in _THROTTLED and status < 500:
                raise RefusedError(f"{self.name} answered {cause}", status)
            asked = response.headers.get("retry-after", "")
            if asked.isdecimal():
                wait = max(wait, int(asked))
            elif status in _THROTTLED:
                wait = _CROWDED_SECONDS * 2**attempt
            if wait > _MAX_WAIT_SECONDS:
                raise InterleaveError(f"{self.name} asks us to wait {asked} s; run again then")
        if cause == "HTTP 500":  # One broken paper, where the other faults are the service's.
            raise RefusedError(f"{self.name} answered {cause}", 500)
        raise InterleaveError(f"no answer from {self.name} in {_ATTEMPTS} tries: {cause}")

    def _paced(
        self, to: Path, path: str, query: Mapping[str, str] | None, body: Any
    ) -> httpx2.Response:
        """The lock and the time stamp are files, so that every process here shares one limit."""
        url = httpx2.URL(self._url + path)
        folder = cache_folder("pace")
        stamp = folder / portable(f"{url.host}-{url.port}-{self._seconds}")
        with FileLock(folder / "connection.lock"):
            last = float(stamp.read_text(encoding="ascii") or 0) if stamp.exists() else 0
            time.sleep(min(self._seconds, max(0, last + self._seconds - time.time())))
            try:
                with httpx2.stream(
                    "GET" if body is None else "POST",
                    url,
                    params=query,
                    json=body,
                    headers={"user-agent": _AGENT, **self._headers},
                    timeout=httpx2.Timeout(120, connect=10),
                    follow_redirects=not self._headers,  # A key must not follow to another host.
                ) as response:
                    _save(response, to)
                    return response
            finally:
                stamp.write_text(str(time.time()), encoding="ascii")


def _save(response: httpx2.Response, to: Path) -> None:
    with to.open("wb") as file:
        for chunk in response.iter_bytes():
            file.write(chunk)
            if file.tell() > MAX_BYTES:
                raise PaperError(f"the download is over {MAX_BYTES >> 20} MB")
