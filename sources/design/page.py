"""HTML in, paragraph-sized pieces out."""

import re
from dataclasses import replace
from itertools import count
from typing import Literal
from unicodedata import normalize

from lxml import etree

from sources.design.pieces import Link, Piece
from sources.texts import Refusal, without_controls

Element = etree._Element

_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_BREAKS = ("p", "div", "blockquote", "center", "details", "summary", "hr", "dl", "dd", "td", "th")
_UNSEEN = ("script", "style", "nav", "head", "del", "s", "strike", "svg", "video", "iframe")
_BLOCKS = ("p", "pre", "table", "ul", "ol", *_HEADINGS)
_HAN = "\u3000-\u303f\u4e00-\u9fff\uff00-\uffef"
_WRAPPED_HAN = re.compile(f"(?<=[{_HAN}])\n(?=[{_HAN}])")
_MAX_REPEATED = 100_000
_SYMBOL = re.compile(r"`[^`]+`|\$[^$]+\$")
_EMOJI_NAME = re.compile(r"(?<!\S):[a-z_]{3,30}:(?!\S)")


def pieces_of(html: str) -> list[Piece]:
    parser = etree.HTMLParser(remove_comments=True, remove_pis=True, encoding="utf-8")
    root = etree.fromstring(f"<body>{without_controls(html)}</body>".encode(), parser)
    if any("depth" in error.message for error in parser.error_log):
        raise RecursionError  # The parser stops there, and the rest would be lost.
    return _Flow().read(root)


class _Flow:
    """Gathers running text until a block ends it. Code or a picture splits a list in two."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.words: list[str] = []
        self.links: list[Link] = []
        self.waiting: list[Piece] = []
        """Pictures in the middle of a sentence, which follow their paragraph."""
        self.items: list[str] = []
        self.kind: Literal["text", "list"] = "text"
        self.marker = ""
        self.depth = 0

    def read(self, element: Element) -> list[Piece]:
        self._children(element)
        self._end_block()
        return self.pieces

    def _children(self, element: Element) -> None:
        self._write(element.text)
        for child in element:
            self._element(child)
            self._write(child.tail)

    def _write(self, text: str | None) -> None:
        if text:
            self.words.append(_EMOJI_NAME.sub("", normalize("NFC", text)).replace("$", r"\$"))

    def _element(self, element: Element) -> None:
        tag = element.tag
        if tag in _UNSEEN and not _holds(element, *_BLOCKS):
            return
        if tag == "img":
            self._picture(element)
        elif tag == "pre":
            self._code(element)
        elif tag == "tex-block":
            self._add(Piece("formula", f"$${' '.join(_raw(element).split())}$$"))
        elif tag == "tex-inline":
            self.words.append(f"${_raw(element)}$")
        elif tag in ("code", "tt", "kbd") and not _holds(element, "img", *_BLOCKS):
            text = _raw(element).strip()
            self.words.append(f"`` {text} ``" if "`" in text else f"`{text}`" if text else "")
        elif tag in _HEADINGS:
            inner = _Flow().read(element)
            title = Piece("heading", _prose(inner), level=int(str(tag)[1]))
            self._add(title, *(each for each in inner if not each.is_prose))
        elif tag in ("ul", "ol"):
            self._list(element)
        elif tag == "table" and _is_grid(element):
            self._table(element)
        elif tag == "figure":
            self._figure(element)
        else:
            self._running(element)

    def _running(self, element: Element) -> None:
        tag = element.tag
        # A term runs on into its definition, and an item's paragraphs into one line.
        continues = bool(self.words) and self.words[-1] == ": "
        breaks = tag in (*_BREAKS, "dt") and not self.depth
        if breaks and not continues:
            self._end_block()
        if tag in ("sup", "sub") and len(_raw(element)) < 12:
            self.words.append("^" if tag == "sup" else "_")
        start = len(self.words)
        self._children(element)
        if tag == "a" and (target := element.get("href")):
            self.links.append(Link("".join(self.words[start:]).strip(), target))
        if tag == "dt":
            self.words.append(": ")
        elif breaks:
            self._end_block()
        elif tag == "br" or tag in _BREAKS:
            self.words.append("\n")

    def _code(self, element: Element) -> None:
        text = _raw(element).strip("\n").rstrip()
        language = element.get("lang") or ("mermaid" if element.get("class") == "mermaid" else "")
        self._add(Piece("code", text, language=language, caption=element.get("title", "")))

    def _picture(self, element: Element) -> None:
        alt = " ".join(element.get("alt", "").split())
        if _SYMBOL.fullmatch(alt):  # A symbol set as a picture is a word of its sentence.
            self.words.append(alt)
            return
        if any(re.fullmatch(r"[0-3]?\d(px)?", element.get(s, "")) for s in ("width", "height")):
            return  # An icon.
        caption = " ".join(element.get("title", "").split())
        picture = Piece("picture", alt, target=element.get("src", "").strip(), caption=caption)
        before = "".join(self.words[-3:]).rstrip(" ")
        if not before or before[-1] in ".:!?\n。：":
            self._add(picture)
        else:
            self.waiting.append(picture)

    def _list(self, element: Element) -> None:
        self._end_line() if self.depth else self._end_block()
        start = element.get("start", "")
        number = int(start) if re.fullmatch(r"[0-9]{1,9}", start) else 1
        self.depth += 1
        for child in element:
            self.marker = f"{number}. " if element.tag == "ol" else "- "
            number += 1
            self._element(child)
            self._write(child.tail)
            self._end_line()
        self.depth -= 1
        self.marker = ""
        if not self.depth:
            self._end_block()

    def _table(self, element: Element) -> None:
        cells = {cell: _Flow().read(cell) for row in element.iter("tr") for cell in row}
        inner = [piece for pieces in cells.values() for piece in pieces]
        words = {cell: _prose(pieces).replace("|", r"\|") for cell, pieces in cells.items()}
        texts = _grid(list(element.iter("tr")), words)
        lines = [f"| {' | '.join(row)} |" for row in texts if any(row)]
        if len(lines) > 1:
            lines.insert(1, "|" + " --- |" * max(map(len, texts)))
        links = tuple(link for piece in inner for link in piece.links)
        self._add(
            *(piece for caption in element.iter("caption") for piece in _Flow().read(caption)),
            Piece("table", "\n".join(lines), links=links),
            *(piece for piece in inner if piece.kind == "picture"),
        )

    def _figure(self, element: Element) -> None:
        caption = ""
        for each in element.findall("figcaption"):
            caption = _prose(_Flow().read(each))
            each.clear(keep_tail=True)
        self._add(
            *(replace(piece, caption=caption or piece.caption) for piece in _Flow().read(element))
        )

    def _add(self, *pieces: Piece) -> None:
        self._end_block()
        for piece in pieces:
            # Dollars alone are empty maths, except in code.
            content = piece.text if piece.kind == "code" else piece.text.strip("$")
            if content or piece.kind == "picture":
                self.pieces.append(piece)

    def _end_line(self) -> None:
        line = " ".join(_WRAPPED_HAN.sub("", "".join(self.words)).split())
        self.words = []
        if line:
            self.items.append("  " * max(self.depth - 1, 0) + self.marker + line)
            self.marker = "  " if self.depth else ""
            self.kind = "list" if self.depth else "text"

    def _end_block(self) -> None:
        self._end_line()
        if self.items:
            self.pieces.append(Piece(self.kind, "\n".join(self.items), links=tuple(self.links)))
        self.pieces += self.waiting
        self.items, self.links, self.waiting = [], [], []


def _holds(element: Element, *names: str) -> bool:
    return next(element.iterdescendants(*names), None) is not None


def _is_grid(table: Element) -> bool:
    """One that is never closed holds the paragraphs after it, outside its cells."""
    loose = ".//text()[normalize-space()][not(ancestor::td or ancestor::th or ancestor::caption)]"
    return not _holds(table, "pre", "table", *_HEADINGS) and not table.xpath(loose)


def _grid(rows: list[Element], words: dict[Element, str]) -> list[list[str]]:
    """A cell's words stand in each place that it spans, so that no later cell slips sideways."""
    grid: list[dict[int, str]] = [{} for _ in rows]
    size = 0
    for top, row in enumerate(rows):
        free = (column for column in count() if column not in grid[top])
        for cell in row:
            left = next(free)
            spans = (re.match(r" *([1-9]\d{0,2})", cell.get(s, "")) for s in ("colspan", "rowspan"))
            width, height = (int(span[1]) if span else 1 for span in spans)
            spanned = grid[top : top + height]
            if (size := size + (width * len(spanned) - 1) * (len(words[cell]) + 1)) > _MAX_REPEATED:
                raise Refusal(f"a table's spans expand to over {_MAX_REPEATED:,} characters")
            for each in spanned:
                each.update(dict.fromkeys(range(left, left + width), words[cell]))
    return [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]


def _raw(element: Element) -> str:
    for line_break in element.iter("br"):
        line_break.text = "\n"
    return "".join(element.itertext())


def _prose(pieces: list[Piece]) -> str:
    return " ".join(
        " ".join(each.text.split()) for each in pieces if each.is_prose or each.kind == "formula"
    )
