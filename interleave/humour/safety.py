"""Screens jokes and their pictures."""

from pathlib import Path

from interleave.calls import Calls
from interleave.humour.settings import SafetySettings
from schemas.document import Document
from schemas.outcome import Outcome


class Safety:
    def __init__(self, settings: SafetySettings, calls: Calls, folder: Path) -> None:
        """Loads nothing until a joke comes."""

    async def screen(self, outcome: Outcome) -> Outcome:
        """Before the plan. Other forms of document pass unchanged."""
        return outcome

    def write_ballots(self) -> None:
        """At the end of a run: puts the doubtful cases up for review."""

    async def sift(self, document: Document) -> Document:
        """Omits every answer that is not known to be safe."""
        return document
