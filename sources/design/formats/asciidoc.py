"""AsciiDoc's blocks. The Python processors for it run macros and includes, so none is used."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from sources.design.formats import tags
from sources.design.formats.asciidoc_inline import expand, inline, picture
from sources.design.pieces import Page
from sources.texts import Refusal

_FENCE = re.compile(r"([-.=*_+/])\1{3,}|--|[|,]={3,}|```\w*")
_HEADING = re.compile(r"(={1,6}|#{2,6}) +(\S.*)")
_ITEM = re.compile(r"\s*(\*{1,5}|-|\.{1,5}|\d+\.|<\d+>) +(\S.*)")
_TERM = re.compile(r"(\S.{0,200}?):{2,4}(?: +(.*))?")
_ATTRIBUTE = re.compile(r":(!?[\w-]+!?):(?: +(.*))?")
_MACRO = re.compile(r"(\w+)::([^\[]*)\[(.*)\]")
_CONDITIONAL = re.compile(r"(ifn?def|ifeval|endif)::([^\[]*)\[(.*)\]")
_SPAN = re.compile(r"(?:(?P<columns>\d{1,2})?(?:\.(?P<rows>\d{1,3}))?\+|(?P<times>\d{1,2})\*)?")
_TITLED_PICTURE = re.compile(
    r"^(?P<before>(?:\[.*\]\n){0,3})\.(?P<title>[^.\s].*)(?P<after>\n(?:\[.*\]\n){0,3}image::)",
    re.M,
)
_ANCHOR = re.compile(r"^\[(?:\[|#|id=\"?)([\w-]+)", re.M)
_PICTURE_MACROS = ("image", "plantuml", "graphviz", "mermaid", "d2")
_PLAIN_STYLES = ("", "source", "listing", "literal")


def parse(text: str) -> Page:
    attributes: dict[str, str] = {}
    shown = _with_figure_numbers("\n".join(_shown_lines(text)))
    return Page(_Blocks(deque(shown.split("\n")), attributes).html(), attributes)


def _shown_lines(text: str) -> Iterator[str]:
    """Follows `ifdef` and `ifndef` by the file's own attributes. No `ifeval` holds."""
    defined: set[str] = set()
    conditions: list[bool] = []
    for line in text.split("\n"):
        if directive := _CONDITIONAL.fullmatch(line.rstrip()):
            kind, names, line = directive.groups()
            if kind == "endif":
                del conditions[-1:]
                continue
            found = [name.lower() in defined for name in re.split("[,+]", names)]
            is_set = all(found) if "+" in names else any(found)
            holds = kind != "ifeval" and is_set == (kind == "ifdef")
            if kind == "ifeval" or not line:
                conditions.append(holds and all(conditions[-1:]))
                continue
            if not holds:
                continue
        if all(conditions[-1:]):
            if attribute := _ATTRIBUTE.fullmatch(line.rstrip()):
                change = defined.discard if "!" in attribute[1] else defined.add
                change(attribute[1].strip("!").lower())
            yield line


def _with_figure_numbers(text: str) -> str:
    """Pictures with a title are numbered, and a reference to one reads as its number."""
    numbers: dict[str, int] = {}
    places = count(1)

    def numbered(figure: re.Match[str]) -> str:
        number, anchor = next(places), _ANCHOR.search(figure[0])
        if not anchor or re.match(r"(?i)fig(ure|\.) ?\d", figure["title"]):
            return figure[0]
        numbers[anchor[1]] = number
        return f"{figure['before']}.Figure {number}: {figure['title']}{figure['after']}"

    def cited(reference: re.Match[str]) -> str:
        number = numbers.get(reference[1] or reference[2])
        return f"Figure {number}" if number else reference[0]

    return re.sub(r"<<([\w-]+)>>|xref:([\w-]+)\[\]", cited, _TITLED_PICTURE.sub(numbered, text))


def _cells(parts: list[str]) -> Iterator[tuple[str, int, int]]:
    """Each cell's text, and the columns and rows that it spans, from a table split at borders."""
    for opening, text in zip(parts[1::2], parts[2::2], strict=True):
        span = _SPAN.match(opening or "")
        assert span, "it may match nothing"
        columns, rows, times = (max(int(each), 1) for each in span.groups("1"))
        yield from [(text, columns, rows)] * times


@dataclass
class _Blocks:
    lines: deque[str]
    attributes: dict[str, str]
    style: list[str] = field(default_factory=list)
    """The `[source,go]` line above the next block."""
    title: str = ""
    markers: list[str] = field(default_factory=list)
    """Of the lists that are open, outermost first."""

    def html(self) -> str:
        blocks = []
        while self.lines:
            line = self.lines.popleft().rstrip()
            if self._is_preamble(line):
                continue
            if item := _ITEM.fullmatch(line):
                blocks.append(self._caption() + self._item(item[1], item[2]))
            else:
                blocks.append(self._close_lists(0) + self._block(line))
            self.style, self.title = [], ""
        return "".join(blocks) + self._close_lists(0)

    def _is_preamble(self, line: str) -> bool:
        """Takes in a line that shows nothing by itself."""
        if attribute := _ATTRIBUTE.fullmatch(line):
            self.attributes[attribute[1].lower()] = expand(attribute[2] or "", self.attributes)
        elif re.fullmatch(r"\[[^\[].*\]", line):
            self.style = [each.strip(' "') for each in line[1:-1].split(",")]
        elif re.match(r"\.[^.\s]", line):
            self.title = line[1:]
        else:
            return bool(re.fullmatch(r"|\+|//(?!//).*|\[\[.*\]\]|'''|<<<", line))
        return True

    def _block(self, line: str) -> str:
        if heading := _HEADING.fullmatch(line):
            level = len(heading[1])
            return f"<h{level}>{self._inline(heading[2].rstrip('= '))}</h{level}>"
        if _FENCE.fullmatch(line):
            return self._fenced(line, self._until("```" if line[0] == "`" else line))
        if macro := _MACRO.fullmatch(line):
            if macro[1] == "include":
                raise Refusal("its `include` directive includes another file, which is never done")
            if macro[1] not in _PICTURE_MACROS:
                return ""
            content = picture(macro[2], macro[3], self.attributes)
            return tags.figure(content, self._inline(self.title))
        text = self._paragraph(line)
        if line[0] in " \t" or self.style[:1] in (["source"], ["literal"]):
            return self._code(text)
        if term := _TERM.fullmatch(line):
            rest = (term[2] or "") + text[len(line) :]
            return f"<dl><dt>{self._inline(term[1])}</dt><dd>{self._inline(rest)}</dd></dl>"
        return f"{self._caption()}<p>{self._inline(text)}</p>"

    def _fenced(self, fence: str, body: list[str]) -> str:
        text = "\n".join(body)
        if fence[0] == "/":
            return ""
        if any(line.startswith("include::") for line in body):
            raise Refusal("its `include` directive includes another file, which is never done")
        if fence[0] == "`":
            return tags.code(text, fence[3:])
        if fence[0] in "|,":
            return self._table(fence[0], [line for line in body if not line.startswith("//")])
        if fence[0] == "+":
            is_maths = self.style[:1] in (["stem"], ["latexmath"])
            return tags.maths(text, display=True) if is_maths else text
        if fence[0] in "-." and fence != "--":
            return self._code(text)
        return self._caption() + _Blocks(deque(body), self.attributes).html()

    def _code(self, text: str) -> str:
        names = [each for each in self.style[:2] if each not in _PLAIN_STYLES]
        return tags.code(text, names[0] if names else "", self.title)

    def _table(self, separator: str, body: list[str]) -> str:
        # A cell may open with a span or a style, as in `2+|` and `a|`.
        border = re.compile(rf"((?<!\S)[\d.+*<>^]*[adehlms]?)?(?<!\\)[{separator}]")
        body = [("," if separator == "," else "") + line for line in body if line.strip()]
        first = _cells(border.split(body[0])) if body else ()
        width = self._columns() or sum(columns for _, columns, _ in first) or 1
        filled, row, html = Counter[int](), 0, []
        for text, columns, rows in _cells(border.split("\n".join(body))):
            html.append(tags.cell(self._cell(text), columns, rows))
            filled.update(dict.fromkeys(range(row, row + rows), columns))
            while filled[row] >= width:
                row += 1
                html.append("</tr><tr>")
        return f"{self._caption()}<table><tr>{''.join(html)}</tr></table>"

    def _cell(self, text: str) -> str:
        lines = deque(text.strip().replace("\\|", "|").split("\n"))
        return _Blocks(lines, self.attributes).html() if len(lines) > 1 else self._inline(lines[0])

    def _columns(self) -> int:
        columns = re.search(r"cols=\"?([^=]*?)(?:,[a-z]+=|$)", ",".join(self.style))
        if not columns:
            return 0
        if count := re.fullmatch(r"(\d{1,3})(\*.*)?", columns[1]):
            return int(count[1])
        return len(re.split("[,;]", columns[1]))

    def _item(self, marker: str, first_line: str) -> str:
        marker = "." if marker[0] in "<0123456789" else marker
        if marker in self.markers:
            opening = self._close_lists(self.markers.index(marker) + 1) + "</li>"
        else:
            self.markers.append(marker)
            opening = "<ol>" if marker[0] == "." else "<ul>"
        return f"{opening}<li>{self._inline(self._paragraph(first_line))}"

    def _close_lists(self, keep: int) -> str:
        closed, self.markers = self.markers[keep:], self.markers[:keep]
        return "".join("</li></ol>" if each[0] == "." else "</li></ul>" for each in closed[::-1])

    def _paragraph(self, first_line: str) -> str:
        lines = [first_line]
        while self.lines and not self._ends_paragraph(self.lines[0].rstrip()):
            if not (line := self.lines.popleft()).startswith("//"):
                lines.append(line)
        return "\n".join(lines)

    def _ends_paragraph(self, line: str) -> bool:
        patterns = (_FENCE, _MACRO, _ITEM, _TERM)
        return bool(re.fullmatch(r"\+?|\[.*\]", line)) or any(p.fullmatch(line) for p in patterns)

    def _until(self, fence: str) -> list[str]:
        body = []
        while self.lines and (line := self.lines.popleft()).rstrip() != fence:
            body.append(line)
        return body

    def _caption(self) -> str:
        return f"<p>{self._inline(self.title)}</p>" if self.title else ""

    def _inline(self, text: str) -> str:
        return inline(text, self.attributes)
