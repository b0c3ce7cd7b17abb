"""CNXML elements become pieces, in reading order."""

import re
import textwrap
from collections.abc import Iterable

from sources.openstax import pictures, tables
from sources.openstax.cnxml import (
    CNXML,
    Element,
    classes,
    first,
    is_example,
    is_practice,
    name_of,
    plain,
    title,
)
from sources.openstax.draft import BREAK, SUMMARISED, Draft
from sources.openstax.inline import Inline, escape
from sources.openstax.lists import marked_items
from sources.openstax.paragraphs import paragraphs
from sources.openstax.parts import END_OF_SOLUTION, named_part
from sources.openstax.repository import Module
from sources.textbook.piece import CLOSE, LINK, MATHS, Piece

_INLINE = {"math", "emphasis", "sub", "sup", "link", "newline", "space", "term", "span", "foreign"}
_INLINE |= {"footnote", "label", "cite", "cite-title", "code", "quote"}
_BLOCK_TAGS = [CNXML + tag for tag in ("media", "figure", "table", "list", "equation")]
_ASIDE = re.compile(r"link-to-learning|\bmedia\b|interactive|\btry\b|your-turn")


class Renderer:
    """Renders the elements of one module into one draft."""

    def __init__(self, draft: Draft, module: Module) -> None:
        self.draft = draft
        self.module = module
        self.inline = Inline(draft, module)
        self._in_table = False
        self._summary = ""
        """The current table's, which stands in for pictures that have no file and no alt text."""
        self._is_summarised = False

    def flow(self, element: Element, children: Iterable[Element] | None = None) -> list[Piece]:
        """Mixed content: a paragraph may hold equations, tables and figures in mid-sentence."""
        pieces: list[Piece] = []
        text = escape(element.text) if children is None else ""
        for child in element[:] if children is None else children:
            kind = name_of(child)
            if kind == "math":
                text += self.inline.maths(child)
            elif kind in ("emphasis", "label") and _is_run_in_heading(child, text):
                pieces += [
                    *paragraphs(text, self._in_table),
                    Piece("heading", self.inline.line(child)),
                ]
                text = ""
            elif kind in _INLINE and _is_inline(child, kind):
                text += self.inline.render(child)
            else:
                if text and not text.isspace():
                    pieces += paragraphs(text, self._in_table)
                pieces += self.flow(child) if kind == "para" else self.block(child)
                text = ""
            if tail := child.tail:
                text += tail if tail.isspace() else escape(tail)
        return pieces + paragraphs(text, self._in_table) if text and not text.isspace() else pieces

    def block(self, element: Element) -> list[Piece]:
        match name_of(element):
            case "para":
                return self.flow(element)
            case "note" if is_practice(element) or _is_aside(element):
                return []
            case "title":
                heading = self.inline.line(element)
                return [Piece("heading", heading)] if heading else []
            case "equation":
                return self._equation(element)
            case "list":
                return self._list(element)
            case "table":
                return self._table(element)
            case "figure":
                return self._figure(element)
            case "media":
                return self._media(element)
            case "code" | "preformat":
                code = textwrap.dedent("".join(element.itertext())).strip("\n")
                return [Piece("code", code)] if code.strip() else []
            case "iframe" | "image" | "video" | "audio":
                self.draft.holes.append(f"nothing describes the {name_of(element)} in it")
                return []
            case "problem" | "solution" | "commentary" as part:
                # The markup and the titles both say where a part starts, so both become headings.
                end = [Piece("heading", END_OF_SOLUTION)] if part == "solution" else []
                return [Piece("heading", part.title()), *self.flow(element), *end]
        return self.flow(element)

    def _equation(self, element: Element) -> list[Piece]:
        pieces = self.flow(element)
        for piece in pieces:
            bare = piece.text.rstrip(" .,;")
            if piece.kind == "text" and MATHS.fullmatch(bare):
                piece.kind = "formula"
                piece.text = bare[:-1] + piece.text[len(bare) :].strip() + CLOSE
        if pieces and pieces[0].anchor is None:
            pieces[0].anchor = element
        return pieces

    def _list(self, element: Element) -> list[Piece]:
        heading = title(element)
        items = [each for each in element if name_of(each) not in ("title", "label")]
        pieces = marked_items(element, [self.block(each) for each in items])
        return pieces if heading is None else self.block(heading) + pieces

    def _table(self, table: Element) -> list[Piece]:
        outer = self._in_table, self._summary, self._is_summarised
        self._in_table, self._summary, self._is_summarised = True, pictures.summary_of(table), False
        rows = [
            [tables.Cell(entry, self.flow(entry)) for entry in row]
            for row in tables.row_elements(table)
        ]
        self._in_table, self._summary, self._is_summarised = outer

        pieces = []
        if tables.is_layout(table, rows):
            pieces = [line for row in rows for line in tables.working_lines(row)]
        elif grid := tables.markdown(table, rows):
            inner = [piece for row in rows for cell in row for piece in cell.pieces]
            pieces = [Piece("table", grid), *(one for one in inner if one.kind == "figure")]
        about = [self.inline.line(first(table, tag)) for tag in ("title", "caption")]
        if pieces and any(about):
            caption = " ".join(each.rstrip(".") + "." for each in about if each)
            pieces.insert(0, Piece("text", pictures.without_credit(caption)))
        if pieces and pieces[0].kind != "figure":
            pieces[0].anchor = table
        return pieces

    def _figure(self, figure: Element) -> list[Piece]:
        media = list(figure.iter(CNXML + "media"))
        if not media:
            return self.flow(figure)
        captions = [
            self.inline.line(each) for each in figure.iter(CNXML + "title", CNXML + "caption")
        ]
        caption = " ".join(filter(None, map(pictures.without_credit, captions)))
        for each in media:
            if not caption and self._is_lost(each):
                self._hole(each)
        picture = pictures.as_figure(self.module, figure, media, caption)
        picture.credit = pictures.credit_in(LINK.sub("", " ".join(captions)))
        return [picture]

    def _media(self, media: Element) -> list[Piece]:
        if not pictures.sources_of(media) and len(media):
            self.draft.holes.append("it relies on an embedded video or interactive")
            return []
        if not self._is_lost(media):
            return [pictures.as_figure(self.module, media, [media])]
        if not self._summary:
            self._hole(media)
        elif not self._is_summarised:
            self._is_summarised = True
            self.draft.warnings.append(SUMMARISED)
            return [pictures.as_figure(self.module, media, [media], summary=self._summary)]
        return []

    def _is_lost(self, media: Element) -> bool:
        return not pictures.alt_text(media) and not pictures.has_file(self.module, media)

    def _hole(self, media: Element) -> None:
        files = ", ".join(src.rpartition("/")[2] for src in pictures.sources_of(media))
        self.draft.holes.append(f"the picture {files or 'in it'} has no file and no description")


def _is_aside(note: Element) -> bool:
    return not is_example(note) and bool(_ASIDE.search(classes(note)))


def _is_inline(element: Element, kind: str) -> bool:
    if kind in ("code", "quote"):
        display = element.get("display", "inline" if kind == "code" else "block")
        return display == "inline" and "\n" not in (element.text or "").strip()
    return not len(element) or kind == "footnote" or next(element.iter(*_BLOCK_TAGS), None) is None


def _is_run_in_heading(element: Element, before: str) -> bool:
    """Some books set `Solution` in bold, or in a label, where others use a title."""
    return (
        bool(element.text)
        and element.get("effect") != "italics"
        and before.rstrip()[-1:] in ("", BREAK, ".")
        and not (element.tail or "").lstrip()[:1].islower()
        and named_part(plain(element)) is not None
    )
