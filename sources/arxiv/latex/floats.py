"""Pictures, panels and captions, gathered into numbered floats."""

import re
from collections.abc import Callable
from string import ascii_lowercase

from sources.arxiv.latex.lexer import spell
from sources.arxiv.latex.pieces import (
    Caption,
    Float,
    Panel,
    Picture,
    Piece,
    Pieces,
    Target,
    Verbatim,
    words_of,
)
from sources.arxiv.latex.tree import Cursor, Node, leaves

_FILE_OPTION = re.compile(r"\b(?:file|figure)\s*=\s*([^,]+)")
_LETTER_SIZED = re.compile(r"(?:height|width)\s*=\s*[01]?\.?\d*\s*(?:e[mx]\b|\\baselineskip)")


class Floats:
    def __init__(self, pieces: Pieces, render: Callable[[list[Node]], str]) -> None:
        self.anchor = Target("Section")
        """What a label names at this point."""
        self._pieces, self._render = pieces, render
        self._open: Target | None = None
        self._panel: Target | None = None
        self._continues = False

    def label(self, name: str) -> None:
        self._pieces.labels[name] = self.anchor

    def picture(self, _: str, cursor: Cursor) -> str:
        cursor.star()
        options = spell(leaves(cursor.optional() or []))
        cursor.optional()
        name = cursor.name() or next(iter(_FILE_OPTION.findall(options)), "")
        is_icon = self._open is None and _LETTER_SIZED.search(options)
        return "" if is_icon else self._pieces.mark(Picture(name.replace('"', "").strip()))

    def continued(self, *_: object) -> str:
        self._continues = True
        return ""

    def caption(self, command: str, cursor: Cursor) -> str:
        starred = cursor.star()
        kind = self._open.kind if self._open else "Figure"
        if command == "\\captionof":
            kind = cursor.name().capitalize()
        cursor.optional()
        if starred:
            return self._render(cursor.argument())
        if self._panel or command == "\\subcaption":
            target = self._panel or Target("panel")
        else:
            # The float's own target comes first, so that a label before the caption finds it.
            target = self._open if self._open and not self._open.number else Target(kind)
            self._pieces.counts[kind] -= self._continues and self._pieces.counts[kind] > 0
            self._continues = False
            target.kind, target.number = kind, self._pieces.next_number(kind)
        self.anchor = target
        text = self._pieces.flatten(self._render(cursor.argument()))
        piece = Panel(target, text, "") if target.kind == "panel" and not self._panel else None
        return self._pieces.mark(piece or Caption(target, text))

    def subfloat(self, _: str, cursor: Cursor) -> str:
        caption = cursor.optional() or []
        caption = cursor.optional() or caption
        return self.panel(cursor.argument(), caption)

    def panel(self, nodes: list[Node], caption: list[Node]) -> str:
        outer = self.anchor, self._panel
        self.anchor = self._panel = target = Target("panel")
        words = self._pieces.flatten(self._render(caption))
        captions, content = self._pieces.extract(self._render(nodes), Caption)
        self.anchor, self._panel = outer
        return self._pieces.mark(Panel(target, words + " ".join(c.text for c in captions), content))

    def environment(self, kind: str, render: Callable[[], str]) -> str:
        outer = self.anchor, self._open
        self.anchor = self._open = target = Target(kind)
        content = render()
        self.anchor, self._open = outer
        if self._pieces.find(content, Caption):
            return self.gather(content)
        inner = self._pieces.find(content, Float)
        if inner and not self._pieces.find(content, Picture):
            return content
        return self._float(target, "", self._pieces.parts(content))

    def box(self, content: str) -> str:
        """A minipage that holds both a caption and what it describes is a float in itself."""
        parts = self._pieces.parts(content)
        whole = any(isinstance(p, Caption) and p.target.kind != "panel" for p in parts)
        return self.gather(content) if whole and any(map(_is_content, parts)) else content

    def gather(self, content: str) -> str:
        """One float for each caption."""
        parts = self._pieces.parts(content)
        places = [i for i, part in enumerate(parts) if isinstance(part, Caption)]
        captions = [part for part in parts if isinstance(part, Caption)]
        above = not any(map(_is_content, parts[: places[0]]))
        cuts = [0, *(places[1:] if above else [i + 1 for i in places[:-1]]), len(parts)]
        return "".join(
            self._float(caption.target, caption.text, parts[start:end])
            for caption, start, end in zip(captions, cuts, cuts[1:], strict=False)
        )

    def _float(self, target: Target, caption: str, parts: list[str | Piece]) -> str:
        content: list[str | Piece] = []
        nested: list[str | Piece] = []
        panels = 0
        pending = parts[::-1]
        while pending:
            part = pending.pop()
            if isinstance(part, Panel):
                part.target.whole, part.target.number = target, ascii_lowercase[panels % 26]
                panels += 1
                if words := words_of(part.caption):
                    lettered = re.match(r"\(\w\)", words)
                    caption += f" {words}" if lettered else f" ({part.target.number}) {words}"
                pending += self._pieces.parts(part.content)[::-1]
            elif not isinstance(part, Caption):
                (nested if isinstance(part, Float) else content).append(part)
        return self._pieces.join(
            [*nested, Float(target, words_of(caption), self._pieces.join(content))]
        )


def _is_content(part: str | Piece) -> bool:
    return isinstance(part, Picture | Panel | Verbatim)
