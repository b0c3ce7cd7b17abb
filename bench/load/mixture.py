"""Sources for the full job's mixture at any size: books, a table, papers, designs and tasks.

The books are copies of real ones. The rest are made of random words, and have the usual lengths.
"""

import json
import random
from pathlib import Path

from PIL import Image, ImageDraw

from bench.load.library import write_library

SAMPLES = 115_000
QUOTAS = {
    **{"openstax": 4000, "table": 4000, "variants": 42_000},
    **{"arxiv": 20_000, "design": 15_000, "tasks": 22_000, "decisions": 30_000},
}
_SPARE = 1.5
"""Documents for each chain wanted."""
_FIGURES, _PASSAGES, _DESIGNS_IN_A_REPOSITORY = 4, 2, 100
_TERMS = "This work is licensed under a Creative Commons Attribution 4.0 International License."
_SYLLABLES = [a + b for a in "bdfgklmnprstvz" for b in "aeiou"]


def quotas(samples: int) -> dict[str, int]:
    return {name: 2 * round(n * samples / SAMPLES / 2) for name, n in QUOTAS.items()}


def tables(folder: Path, samples: int) -> dict:
    """A recipe's, for the sources that `write_sources` puts there."""
    sources = [
        {"kind": "openstax", "location": str(folder / "books"), "forms": ["example"]},
        {"kind": "table", "location": str(folder / "table/rows.jsonl"), "licence": "MIT"},
        {"kind": "arxiv", "location": str(folder / "papers"), "licence": "CC-BY-4.0"},
        *({"kind": "design", "location": str(x)} for x in sorted(folder.glob("designs/*"))),
        {"kind": "tasks", "location": "all"},
    ]
    return {"sources": sources, "quotas": quotas(samples), "variants": {"per_chain": 8}}


def write_sources(shelf: Path, folder: Path, samples: int) -> None:
    wanted = {name: round(_SPARE * count) for name, count in quotas(samples).items()}
    chance = random.Random(0)
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(1, 4))) for _ in range(5000)]

    def prose(sentences: int) -> str:
        said = (" ".join(chance.choices(words, k=9)) for _ in range(sentences))
        return " ".join(f"The {each} is in it." for each in said)

    write_library(shelf, folder / "books", wanted["openstax"])
    rows = (
        {"problem": prose(4), "solution": prose(12), "answer": "As marked."}
        for _ in range(wanted["table"])
    )
    _write(folder / "table/rows.jsonl", "\n".join(map(json.dumps, rows)))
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
