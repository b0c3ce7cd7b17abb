"""The lines and labels that all of Mermaid's diagrams share."""

import html
import re

from interleave.drawing.errors import SpecError

_LONGEST_LINE = 1000


def statements(source: str) -> list[str]:
    """Without front matter, directives and comments."""
    body = re.sub(r"\A\s*---\s*\n.*?\n---\s*\n|%%\{.{0,2000}?\}%%", "", source, flags=re.DOTALL)
    lines = [line.strip() for line in body.splitlines()]
    if any(len(line) > _LONGEST_LINE for line in lines):
        raise SpecError(f"a line has over {_LONGEST_LINE:,} characters")
    return [line for line in lines if line and not line.startswith("%%")]


def plain(label: str) -> str:
    text = re.sub(r'^"`?([^"]*?)`?"$', r"\1", label.strip())
    text = re.sub(r"(?i)\s*(</?br\s*/?>|\\n)\s*", "\n", text)
    text = re.sub(r"(?i)</?(b|i|u|em|strong|small|code)>|\*\*|\bfa[bklrs]?:fa-[\w-]+ *", "", text)
    if tag := re.search(r"(?i)<(img|a|div|span|table|svg|script|iframe)\b", text):
        raise SpecError(f"HTML such as {tag[0]}> is not drawn")
    text = re.sub(r"(?<!&)#(\d{1,5});", r"&#\1;", re.sub(r"#(quot|lt|gt|amp);", r"&\1;", text))
    return html.unescape(text).replace("$$", "$")


def not_understood(line: str) -> SpecError:
    return SpecError(f"this Mermaid is invalid, or is not drawn here: `{line[:80]}`")
