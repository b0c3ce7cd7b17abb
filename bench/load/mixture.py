"""The full job that `init` writes, at any size, on made-up sources of the same kinds.

The OpenStax books are copies of real ones. The rest are random words, at the usual lengths.
"""

import random
import tomllib
from pathlib import Path

from PIL import Image, ImageDraw

from bench.load.library import write_library
from interleave.recipes.starter import full_job

SAMPLES = 115_000
_JOB = tomllib.loads(full_job())
_SPARE = {"openstax": 1.9, "pretext": 1.7, "arxiv": 1.25, "design": 1.6}
"""Documents for each chain wanted: a little more than the load server's yield takes."""
_FEWEST_SPARE = 12
_FIGURES, _PASSAGES, _DESIGNS_IN_A_REPOSITORY = 4, 2, 100
_EXAMPLES_IN_A_CHAPTER, _CHAPTERS_IN_A_BOOK = 20, 15
_TERMS = "This work is licensed under a Creative Commons Attribution 4.0 International License."
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def quotas(samples: int) -> dict[str, int]:
    given = dict(_JOB["quotas"])
    given |= {f"tokens.{name}": count for name, count in given.pop("tokens").items()}
    return {name: 2 * round(n * samples / SAMPLES / 2) for name, n in given.items()}


def tables(folder: Path, samples: int) -> dict:
    """A recipe's, for the sources that `write_sources` puts there."""
    sources = [
        {"kind": "openstax", "location": str(folder / "books")},
        *({"kind": "pretext", "location": str(x)} for x in sorted(folder.glob("pretext/*"))),
        {"kind": "arxiv", "location": str(folder / "papers"), "licence": "CC-BY-4.0"},
        *({"kind": "design", "location": str(x)} for x in sorted(folder.glob("designs/*"))),
        {"kind": "tasks", "location": "all"},
    ]
    assert {x["kind"] for x in sources} == {x["kind"] for x in _JOB["sources"]}
    return {"sources": sources, "quotas": quotas(samples), "variants": _JOB["variants"]}


def write_sources(shelf: Path, folder: Path, samples: int) -> None:
    counts = quotas(samples)
    wanted = {name: round(spare * counts[name]) + _FEWEST_SPARE for name, spare in _SPARE.items()}
    chance = random.Random(0)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _ in range(5000)]

    def prose(sentences: int) -> str:
        said = (" ".join(chance.choices(words, k=9)) for _ in range(sentences))
        return " ".join(f"The {each} is in it." for each in said)

    write_library(shelf, folder / "books", wanted["openstax"])
    chapters = range(wanted["pretext"] // _EXAMPLES_IN_A_CHAPTER + 1)
    for first in chapters[::_CHAPTERS_IN_A_BOOK]:
        _book(folder / f"pretext/{first:04}", chapters[first : first + _CHAPTERS_IN_A_BOOK], prose)
    for number in range(wanted["arxiv"] // _PASSAGES):
        paper = folder / f"papers/{number:05}"
        _write(paper / "main.tex", _paper(prose))
        for figure in range(_FIGURES):
            plot = Image.new("P", (160, 120), "white")
            points = [(20 * x, chance.randrange(120)) for x in range(9)]
            ImageDraw.Draw(plot).line(points, "black", 2)
            plot.save(paper / f"{figure}.png")
    for number in range(wanted["design"]):
        repository = folder / f"designs/{number // _DESIGNS_IN_A_REPOSITORY:04}"
        _write(repository / "LICENSE", _TERMS)
        _write(repository / f"docs/design/{number:05}.md", _design(prose, chance.sample(words, 4)))


def _book(folder: Path, chapters: range, prose) -> None:
    for number in chapters:
        examples = "".join(
            f"<example><statement><p>{prose(4)}</p></statement>"
            f"<solution><p>{prose(12)}</p></solution></example>"
            for _ in range(_EXAMPLES_IN_A_CHAPTER)
        )
        _write(folder / f"{number}.ptx", f"<chapter><title>{prose(1)}</title>{examples}</chapter>")
    included = "".join(f'<xi:include href="{number}.ptx"/>' for number in chapters)
    opening = '<pretext xmlns:xi="http://www.w3.org/2001/XInclude">'
    _write(
        folder / "main.ptx", f"{opening}<book><title>{prose(1)}</title>{included}</book></pretext>"
    )
    _write(folder / "LICENSE", _TERMS)


def _paper(prose) -> str:
    sections = (
        rf"\section{{{prose(1)}}} {prose(22)} Figure~\ref{{f{n}}} shows it."
        f"\n\n"
        rf"\begin{{figure}}\includegraphics{{{n}.png}}\caption{{{prose(2)}}}\label{{f{n}}}"
        rf"\end{{figure}}"
        f"\n\n{prose(22)}\n\n"
        for n in range(_FIGURES)
    )
    return (
        rf"\documentclass{{article}}\title{{{prose(1)}}}\begin{{document}}\maketitle"
        rf"\begin{{abstract}}{prose(5)}\end{{abstract}}{''.join(sections)}\end{{document}}"
    )


def _design(prose, nodes: list[str]) -> str:
    diagram = f"```mermaid\ngraph LR\n{' --> '.join(nodes)}\n```"
    parts = f"# {prose(1)}", "## Summary", prose(4), "## Design", prose(14), diagram, prose(14)
    return "\n\n".join(parts)


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text, encoding="utf-8")
