"""Markup in, HTML out. One module for each format."""

from collections.abc import Callable
from functools import partial

from sources.design.formats import asciidoc, markdown, rst
from sources.design.pieces import Page

PARSERS: dict[str, Callable[[str], Page]] = {
    ".md": markdown.parse,
    ".markdown": markdown.parse,
    ".mdx": partial(markdown.parse, mdx=True),
    ".rst": rst.parse,
    ".adoc": asciidoc.parse,
    ".asciidoc": asciidoc.parse,
}
