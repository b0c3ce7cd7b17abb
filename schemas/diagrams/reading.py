"""How closely a diagram's source is read."""

from dataclasses import dataclass

# A source that is only described may be this many times larger than one that is drawn.
_LEEWAY = 25


class DiagramError(Exception):
    """The message tells whoever wrote the source what to mend."""


@dataclass(kw_only=True)
class Reading:
    is_strict: bool = True
    """For drawing, where each statement is understood or the whole is refused."""
    unread: int = 0
    """How many statements a lenient reading has passed over."""

    def check(self, count: int, most: int, fault: str) -> None:
        if count > (most if self.is_strict else most * _LEEWAY):
            raise DiagramError(fault)

    def cannot_draw(self, fault: str) -> None:
        """Of something whose meaning is clear."""
        if self.is_strict:
            raise DiagramError(fault)

    def cannot_read(self, statement: str) -> None:
        self.cannot_draw(f"this Mermaid is invalid, or is not drawn here: `{statement[:80]}`")
        self.unread += 1
