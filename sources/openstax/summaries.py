"""Recovers a table of undescribed pictures from the table's own summary."""

from sources.openstax.cnxml import Element
from sources.openstax.draft import Piece
from sources.openstax.inline import escape
from sources.openstax.narration import narrated_steps
from sources.openstax.pictures import meaningful
from sources.openstax.tables import Row


def summary_of(table: Element) -> str:
    return max((meaningful(table.get(key)) for key in ("summary", "aria-label")), key=len)


def transcribe(summary: str, rows: list[Row], blind: list[bool]) -> list[Piece]:
    return [Piece("text", escape(step), transcribed=True) for step in narrated_steps(summary)]
