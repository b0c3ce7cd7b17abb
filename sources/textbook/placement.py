"""Where the things that a document cites are put among its own pieces."""

from collections import deque

from schemas.chain import Part
from sources.textbook.piece import LINK, Piece

_ORDER: list[Part] = ["context", "problem", "solution", "commentary"]


class Placement:
    def __init__(self, own: list[Piece]) -> None:
        self.own = own
        self.context: list[Piece] = []
        self.waiting = deque((piece, piece) for piece in own if LINK.search(piece.text))
        """A piece with links to follow, and the document's own piece that led to it."""

    @property
    def pieces(self) -> list[Piece]:
        return self.context + self.own

    def holding(self, target: object) -> Piece | None:
        return next((each for each in self.pieces if each.anchor is target), None)

    def bring(self, pieces: list[Piece], citer: Piece) -> None:
        present = {each.anchor for each in self.own if each.kind == "figure"} - {None}
        for piece in pieces:
            if piece.kind == "figure" and piece.anchor in present:
                continue
            if piece.kind == "figure" or citer.part == "commentary":
                self._place(piece, citer)
            else:
                piece.part = "context"
                self.context.append(piece)
            self.waiting.append((piece, citer))

    def bring_forward(self, figure: Piece, citer: Piece) -> None:
        """A figure that the problem cites is a given, wherever the page had room for it."""
        if _ORDER.index(citer.part) < _ORDER.index(figure.part):
            self.own.remove(figure)
            self._place(figure, citer)

    def _place(self, piece: Piece, citer: Piece) -> None:
        """Puts a piece after the one that cites it, without cutting a sentence from its formula."""
        piece.part = citer.part
        at = self.own.index(citer) + 1
        while at < len(self.own) and self.own[at].part == citer.part:
            following = self.own[at]
            if following.kind in ("text", "heading", "list") and not following.text[:1].islower():
                break
            at += 1
        self.own.insert(at, piece)
