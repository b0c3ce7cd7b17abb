"""What arXiv's metadata says of a paper."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Protocol

from sources.arxiv.identifiers import ArxivId
from sources.licences import licence_of_text

_DEFAULT_LICENCE = "LicenseRef-arXiv-nonexclusive-distrib-1.0"


class Record(NamedTuple):
    id: str
    title: str
    authors: str
    categories: str
    licence_url: str
    versions: int
    """Zero where the format does not say."""

    @property
    def licence(self) -> str:
        if "nonexclusive-distrib" in self.licence_url:
            return _DEFAULT_LICENCE
        if "licenses/publicdomain" in self.licence_url:  # The dedication that CC0 replaced.
            return "CC0-1.0"
        return licence_of_text(self.licence_url) or "unknown"

    def is_in(self, category: str) -> bool:
        """An archive such as `cs` holds all its categories."""
        pattern = rf"(?i)(?<!\S){re.escape(category)}(?![^\s.])"
        return re.search(pattern, self.categories) is not None


class Metadata(Protocol):
    def record(self, paper: ArxivId) -> Record | None: ...

    def category(self, name: str) -> Iterable[Record]: ...
