"""PreTeXt's elements as pieces. One that is not known gives its content."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from string import ascii_lowercase
from textwrap import dedent

from lxml import etree

from schemas.document import REDRAWN
from sources.pretext.book import ID, Book, words
from sources.pretext.projects import Element
from sources.textbook.piece import CLOSE, OPEN, Piece


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


EXAMPLES = _names("example question problem")
ITEMS = EXAMPLES | _names("exercise checkpoint project activity exploration investigation")
DISPLAYS = _names("me men md mdn")
_UNPRINTED = _names(
    """title subtitle shorttitle plaintitle idx index notation hint feedback pg-code pg-macros setup
    instruction response evaluation caption description shortdescription creator todo commentary
    col pagebreak tests"""
)
_PARAGRAPHS = _names(
    """p statement introduction conclusion sidebyside sbsgroup stack blockquote line list paragraphs
    assemblage aside note remark proof case solution answer poem stanza listing"""
)
_LIVE = _names("interactive video audio blocks matches matching cardsort areas")
_CODE = _names("pre cd program console sage")
_DRAWN = {
    "latex-image": "TikZ",
    "asymptote": "Asymptote",
    "sageplot": "Sage",
    "prefigure": "PreFigure",
    "mermaid": "",
}
_SIGNS = {
    **{"nbsp": " ", "ndash": "–", "mdash": "—", "ellipsis": "…", "times": "×", "minus": "−"},
    **{"lq": "“", "rq": "”", "lsq": "‘", "rsq": "’", "langle": "⟨", "rangle": "⟩"},
    **{"degree": "°", "prime": "′", "dblprime": "″", "plusminus": "±", "obelus": "÷"},
    **{"midpoint": "·", "permille": "‰", "solidus": "/", "section-mark": "§", "percent": "%"},
    **{"eg": "e.g.", "ie": "i.e.", "etc": "etc.", "vs": "vs.", "etal": "et al.", "ca": "ca."},
    **{"am": "a.m.", "pm": "p.m.", "ad": "AD", "bc": "BC", "nb": "NB", "viz": "viz."},
    **{"latex": "LaTeX", "tex": "TeX", "pretext": "PreTeXt", "fillin": "____", "dollar": "\\$"},
    **{"lbrace": "{", "rbrace": "}", "lbracket": "[", "rbracket": "]", "ampersand": "&"},
    **{"less": "<", "greater": ">", "hash": "#", "sharp": "♯", "flat": "♭", "natural": "♮"},
}
_AROUND = {"q": "“”", "sq": "‘’", "angles": "⟨⟩", "dblbrackets": "⟦⟧", "fn": (" (", ")")}
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii".split()  # noqa: SIM905
_WORDS_OF_A_DESCRIPTION = 4
"""Fewer only name the picture, as `triangle` does."""
_WORDS_FOR_A_PICTURE = 15
_MAX_MARKUP = 12_000
UNFILLED = "it is a WeBWorK problem whose variables only its server can fill"


@dataclass
class Renderer:
    book: Book
    links: list[Element] = field(default_factory=list)
    holes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def flow(self, parent: Element) -> list[Piece]:
        """An element's content. Lists, displays and figures may stand inside a paragraph."""
        pieces: list[Piece] = []
        line = _text(parent.text)
        for child in parent:
            if isinstance(found := self.element(child), str):
                line += found
            else:
                pieces += [*_paragraph(line, pieces), *found]
                line = ""
            line += _text(child.tail)
        return [*pieces, *_paragraph(line, pieces)]

    def block(self, element: Element) -> list[Piece]:
        found = self.element(element)
        return _paragraph(found, []) if isinstance(found, str) else found

    def line(self, element: Element | None) -> str:
        pieces = [] if element is None else self.flow(element)
        return " ".join(each.text for each in pieces if each.kind != "figure")

    def element(self, element: Element) -> str | list[Piece]:
        """Words for the running line, or whole pieces."""
        match tag := str(element.tag):
            case _ if tag in _UNPRINTED:
                return ""
            case _ if tag in _SIGNS:
                return _SIGNS[tag]
            case _ if tag in _AROUND:
                return self.line(element).join(_AROUND[tag])
            case "m":
                return f"{OPEN}{formula}{CLOSE}" if (formula := self._latex(element)) else ""
            case _ if tag in DISPLAYS:
                return self._display(element)
            case "c" | "kbd":
                return f"`{words(element) or element.get('name', '')}`"
            case "url" | "dataurl":
                return self.line(element) or element.get("href", "")
            case "xref":
                self.links.append(element)
                return f"\x03{len(self.links) - 1}\x04"
            case "quantity":
                return _quantity(element, self._latex)
            case "var":
                return self._variable(element)
            case "ol" | "ul" | "dl" | "choices":
                return self._list(element)
            case "image":
                return self._image(element)
            case "figure" | "table":
                return self._captioned(element)
            case "tabular":
                return self._table(element)
            case _ if tag in _CODE:
                return _code(element)
            case _ if tag in _LIVE or tag == "missing":
                is_asked = not element.xpath("ancestor::solution | ancestor::conclusion")
                lack = f"<{tag}>" if tag in _LIVE else f"the file {element.get('href')}"
                (self.holes if is_asked else self.warnings).append(f"{lack} cannot be shown")
                return []
        pieces = self.flow(element)
        if tag in _PARAGRAPHS or [each.kind for each in pieces] not in ([], ["text"]):
            return pieces
        said = "".join(element.itertext())  # An emphasis may hold the space beside it.
        return (
            " " * said[:1].isspace() + "".join(x.text for x in pieces) + " " * said[-1:].isspace()
        )

    def _latex(self, element: Element) -> str:
        written = element.text or ""
        for child in element:
            if child.tag == "var":
                self.holes.append(UNFILLED)
            stand_in = {"fillin": r"\square ", "xref": r"\text{an earlier result}", "idx": ""}
            written += stand_in.get(str(child.tag), words(child)) + (child.tail or "")
        return self.book.macros.expanded(written)

    def _display(self, element: Element) -> list[Piece]:
        pieces: list[Piece] = []
        rows: list[str] = []

        def end() -> None:
            formula = r" \\ ".join(rows)
            if element.find("mrow") is not None and (rows[1:] or "&" in formula):
                layout = "aligned" if "&" in formula else "gathered"
                formula = rf"\begin{{{layout}}} {formula} \end{{{layout}}}"
            if formula:
                pieces.append(Piece("formula", f"{OPEN}{formula}{CLOSE}", anchor=element))
            rows.clear()

        for row in element.xpath("mrow | intertext") or [element]:
            if row.tag == "intertext":
                end()
                pieces += self.flow(row)
            elif formula := self._latex(row):
                rows.append(formula)
        end()
        return pieces

    def _variable(self, element: Element) -> str | list[Piece]:
        """Only a blank for the student's answer is harmless."""
        parent = element.getparent()
        assert parent is not None, "it stands in a problem"
        if element.find("li") is not None:
            return self._list(element)
        is_blank = {"width", "form", "evaluator"} & {*element.attrib}
        if not is_blank or element.xpath("ancestor::solution | ancestor::answer"):
            self.holes.append(UNFILLED)
        return "____" if words(parent) or len(parent) > 1 else ""

    def _list(self, element: Element) -> list[Piece]:
        pieces: list[Piece] = []
        for place, item in enumerate(element.xpath("li | choice")):
            heading = self.line(item.find("title"))
            pieces += led(f"{marker(element, place)} {heading and heading + ':'}", self.flow(item))
        return pieces

    def _captioned(self, element: Element) -> list[Piece]:
        caption = " ".join(filter(None, map(self.line, element.xpath("title | caption"))))
        if not (pieces := self.flow(element)):
            return []
        first = pieces[0]
        if all(each.kind == "figure" and each.pictures and not each.text for each in pieces):
            first.pictures = tuple(file for each in pieces for file in each.pictures)
            first.description = " ".join(each.description for each in pieces).strip()
            del pieces[1:]
        first.anchor = element
        if first.kind == "figure":
            first.text = f"{caption} {first.text}".strip()
            return pieces
        return [*pieces, *_paragraph(caption, [])]

    def _image(self, element: Element) -> list[Piece]:
        if element.get("decorative") == "yes":
            return []
        described = " ".join(map(self.line, element.xpath("shortdescription | description")))
        piece = Piece("figure", "", anchor=element)
        if len(described.split()) >= _WORDS_OF_A_DESCRIPTION:
            piece.description = described
        file = self.book.picture(source) if (source := element.get("source")) else None
        for code in element:
            if (kind := etree.QName(code).localname) in _DRAWN:
                names = filter(None, (code.get("label"), element.get("label"), element.get(ID)))
                file = next(filter(None, (self.book.generated(kind, x) for x in names)), None)
                piece.markup = "" if file else self._markup(code, _DRAWN[kind])
        piece.pictures = (file,) if file else ()
        if element.get("pg-name"):
            self.holes.append(UNFILLED)
        elif not (file or piece.markup):
            is_told = len(described.split()) >= _WORDS_FOR_A_PICTURE
            is_lost = not (is_told or element.xpath("ancestor::solution"))
            lack = f"the picture {source or element.get(ID, '')} is not in the book's folder"
            (self.holes if is_lost else self.warnings).append(lack)
        return [piece]

    def _markup(self, code: Element, language: str) -> str:
        text = etree.tostring(code, encoding="unicode") if len(code) else code.text or ""
        if not language:
            return dedent(text).strip()
        program = code.xpath("string(ancestor::webwork/pg-code)")
        if any(re.search(rf"[$@]{name}\b", program) for name in re.findall(r"\$(\w+)", text)):
            self.holes.append(UNFILLED)
        text = "\n".join(filter(None, map(str.strip, text.splitlines())))
        return f"{REDRAWN}{language}:\n{text}" if 0 < len(text) <= _MAX_MARKUP else ""

    def _table(self, element: Element) -> list[Piece]:
        rows, figures = [], list[Piece]()
        for row in element.iterchildren("row"):
            cells = []
            for cell in row.iterchildren("cell"):
                pieces = self.flow(cell)
                figures += (each for each in pieces if each.kind == "figure")
                text = " ".join(each.text for each in pieces if each.kind != "figure")
                span = cell.get("colspan", "")
                cells += [text.replace("\\|", r"\Vert ").replace("|", r"\vert ")]
                cells += [""] * (min(int(span), 50) - 1 if span.isdecimal() else 0)
            rows.append(cells)
        if not (width := max(map(len, rows), default=0)):
            return []
        rows.insert(1, ["---"] * width)
        lines = (f"| {' | '.join(row + [''] * (width - len(row)))} |" for row in rows)
        return [Piece("table", "\n".join(lines), anchor=element), *figures]


def marker(holder: Element, place: int) -> str:
    """Within an exercise, lists start at letters."""
    if holder.tag in ("ul", "dl"):
        return "-"
    depth = len(holder.xpath("ancestor::ol | ancestor-or-self::task"))
    depth += any(x.tag in ITEMS - EXAMPLES for x in holder.iterancestors()) or holder.tag != "ol"
    given = re.search("[aAiI01]", holder.get("marker") or holder.get("label") or "")
    style = given[0].lower() if given and holder.tag == "ol" else "1aia"[depth % 4]
    names = {"a": ascii_lowercase, "i": _ROMAN}.get(style, "")
    return f"({names[place]})" if place < len(names) else f"{place + (style != '0')}."


def led(lead: str, pieces: list[Piece]) -> list[Piece]:
    """With a part's marker before the first."""
    if pieces and pieces[0].kind == "text":
        return [Piece("list", f"{lead.strip()} {pieces[0].text}"), *pieces[1:]]
    return [Piece("list", lead.strip()), *pieces]


def _text(text: str | None) -> str:
    return (text or "").replace("$", "\\$")


def _paragraph(line: str, before: list[Piece]) -> list[Piece]:
    """The stop after a display ends its sentence, and starts none."""
    line = " ".join(line.split())
    line = line.lstrip(".,; ") if before and before[-1].kind == "formula" else line
    return [Piece("text", line)] if line else []


def _code(element: Element) -> list[Piece]:
    parts = element.xpath("cline | code | input | output") or [element]
    text = "\n".join(dedent("".join(each.itertext())).strip("\n").rstrip() for each in parts)
    return [Piece("code", text)] if text else []


def _quantity(element: Element, latex: Callable[[Element], str]) -> str:
    said = []
    for part in element:
        if part.tag == "mag":
            said.append(f"{OPEN}{latex(part)}{CLOSE}")
        else:
            power = f"^{part.get('exp')}" if part.get("exp") else ""
            lead = "per " if part.tag == "per" else ""
            said.append(f"{lead}{part.get('prefix', '')}{part.get('base', '')}{power}")
    return " ".join(said)
