"""The lines and labels that all of Mermaid's diagrams share."""

import html
import re

from schemas.diagrams.reading import Reading

_LONGEST_LINE = 1000
_UNSEEN = re.compile(
    r"\A\s*---\s*\n.*?\n---\s*\n|%%\{.{0,2000}?\}%%|^[ \t]*accDescr *\{[^{}]*\}", re.S | re.M
)
_COMMENT = re.compile(r'(?:^|\s)%%[^"\])}|]*$|^%%.*|^acc(?:Title|Descr) *:.*')
_HTML = re.compile(r"(?i)</?(?:img|a|div|span|table|svg|script|iframe)\b[^<>]*>?")


def statements(source: str, reading: Reading) -> list[str]:
    """Without front matter, directives and comments."""
    found = []
    for line in map(str.strip, _UNSEEN.sub("", source).splitlines()):
        if len(line) > _LONGEST_LINE:
            reading.cannot_draw(f"a line has over {_LONGEST_LINE:,} characters")
            reading.cannot_read(line)
        elif line := _COMMENT.sub("", line).strip():
            found.append(line)
    return found


def joined(lines: list[str]) -> list[str]:
    """In a flowchart, a quoted label and a chain of links may run over several lines."""
    whole = [""]
    for line in lines:
        is_quoted = whole[-1].count('"') % 2
        if (is_quoted or re.match(r"<?(--|==|-\.)", line)) and len(whole[-1]) < _LONGEST_LINE:
            whole[-1] += ("\\n" if is_quoted else " ") + line
        else:
            whole.append(line)
    return whole


def plain(label: str, reading: Reading) -> str:
    text = re.sub(r'^"`?([^"]*?)`?"$', r"\1", label.strip())
    text = re.sub(r"(?i)\s*(</?br\s*/?>|\\n)\s*", "\n", text)
    text = re.sub(r"(?i)</?(b|i|u|em|strong|small|code)>|\*\*|\bfa[bklrs]?:fa-[\w-]+ *", "", text)
    if tag := _HTML.search(text):
        reading.cannot_draw(f"HTML such as {tag[0].split()[0].rstrip('>')}> is not drawn")
    text = _HTML.sub(" ", text)
    text = re.sub(r"(?<!&)#(\d{1,5});", r"&#\1;", re.sub(r"#(quot|lt|gt|amp);", r"&\1;", text))
    return html.unescape(text).replace("$$", "$")
