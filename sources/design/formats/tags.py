"""The few HTML elements that carry more than text to the page reader."""

from html import escape


def code(text: str, language: str = "", caption: str = "") -> str:
    attributes = f'lang="{escape(language.lower())}" title="{escape(caption)}"'
    return f"<pre {attributes}><code>{escape(text)}</code></pre>"


def picture(target: str, alt: str = "", title: str = "") -> str:
    return f'<img src="{escape(target)}" alt="{escape(alt)}" title="{escape(title)}">'


def figure(content: str, caption: str) -> str:
    """Both arguments are HTML."""
    return f"<figure>{content}<figcaption>{caption}</figcaption></figure>"


def cell(content: str, columns: int, rows: int) -> str:
    return f'<td colspan="{columns}" rowspan="{rows}">{content}</td>'


def maths(latex: str, display: bool = False) -> str:
    tag = "tex-block" if display else "tex-inline"
    return f"<{tag}>{escape(latex)}</{tag}>"
