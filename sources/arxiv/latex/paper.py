"""One paper's folder to its title, authors, blocks and figures."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial

from schemas.document import Block, Figure
from sources.arxiv.faults import PaperError
from sources.arxiv.folder import PaperFolder
from sources.arxiv.latex.bibliography import Bibliography
from sources.arxiv.latex.blocks import Blocks
from sources.arxiv.latex.expander import Expander
from sources.arxiv.latex.lexer import commands
from sources.arxiv.latex.notices import stated_terms
from sources.arxiv.latex.outline import outline
from sources.arxiv.latex.pieces import LINE, PARAGRAPH, words_of
from sources.arxiv.latex.renderer import Renderer
from sources.arxiv.latex.tree import Branch, Node, build
from sources.notices import Notice

_FRONT_MATTER = commands("title author abstract newtheorem declaretheorem")
_AFFILIATION = re.compile(r"(?i)@|\d|univ|institut|depart|labor|school|college|cent(er|re)|inc\b")


@dataclass(frozen=True)
class Paper:
    title: str
    authors: tuple[str, ...]
    blocks: tuple[Block, ...]
    figures: tuple[Figure, ...]
    warnings: tuple[str, ...]
    notices: list[Notice]
    excerpt: str


def parse(folder: PaperFolder, main: str) -> Paper:
    try:
        return _parse(folder, main)
    except RecursionError:
        raise PaperError("its macros or arguments nest without end") from None


def _parse(folder: PaperFolder, main: str) -> Paper:
    warnings: list[str] = []
    folder.adopt_encoding_of(main)
    expander = Expander(folder, main, warnings)
    tokens = expander.paper()
    if "\\begin{document}" not in tokens:
        raise PaperError(f"{main} never reaches \\begin{{document}}")
    if "\\end{document}" not in tokens:
        warnings.append(f"{main} never reaches \\end{{document}}, so text may be missing")
    start = tokens.index("\\begin{document}")
    renderer = Renderer(Bibliography(folder))
    text = renderer.text([*_front_matter(build(tokens[:start])), *build(tokens[start:])])
    places = ["", *expander.picture_places]
    builder = Blocks(renderer.pieces, cache(partial(folder.picture, places=places)), warnings)
    blocks, figures = builder.build(outline(text, renderer.pieces))
    if not any(block.kind == "text" for block in blocks):
        raise PaperError(f"{main} has no text of its own")
    if "\ufffd" in text:
        warnings.append("some characters are not UTF-8, and read as \ufffd")
    for what, names in (
        ("commands that the paper's files do not define", renderer.unknown_commands),
        ("citations with no entry, shown by their keys", renderer.unknown_citations),
        ("references with no label, shown as ??", builder.references.missing),
    ):
        if names:
            warnings.append(f"{what}: {', '.join(sorted(names))}")
    authors = tuple(dict.fromkeys(builder.line(each) for each in _names(renderer.authors)))
    return Paper(
        builder.line(renderer.title),
        authors,
        blocks,
        figures,
        tuple(dict.fromkeys(warnings)),
        *stated_terms(expander.files.values(), tokens),
    )


def _front_matter(preamble: list[Node]) -> list[Node]:
    """The preamble prints nothing, apart from these commands' arguments."""
    kept: list[Node] = []
    keeping = in_option = False
    for node in preamble:
        if isinstance(node, Branch):
            kept += [node] if keeping or node.name == "abstract" else []
            continue
        in_option = keeping and (node == "[" or (in_option and kept[-1] != "]"))
        keeping = node in _FRONT_MATTER or in_option or (keeping and node.strip() in ("", "*"))
        kept += [node] if keeping else []
    return kept


def _names(fields: Iterable[str]) -> Iterable[str]:
    """`\\author` mixes names with addresses. Names fill the first line, or lines with commas."""
    for field in fields:
        for entry in field.split(PARAGRAPH):
            lines = (
                words_of(re.sub(r"\$[^$]*\$|\S+@\S+", ",", each)) for each in entry.split(LINE)
            )
            for number, line in enumerate(each for each in lines if each.strip(", ")):
                names = [n for each in re.split(r",|\band\b|&", line) if (n := each.strip(" *†"))]
                if number and (
                    _AFFILIATION.search(line) or not all(" " in n for n in names) or len(names) < 2
                ):
                    break
                yield from names
