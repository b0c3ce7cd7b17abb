"""The model-labelled images of bench/data, placed in chains."""

from collections.abc import Iterable, Iterator

from bench.common import examples
from gates.gain.controls import Case
from interleave.gating.checking import chain_of
from schemas.chain import Chain, Step
from schemas.document import Document
from schemas.sentences import sentences
from schemas.tagged import parse_tagged


def labelled_cases(labelled: Iterable[dict]) -> Iterator[Case]:
    """A row names a book's figure, or describes a drawing to stand `after` so many sentences."""
    for row in labelled:
        document = examples()[row["id"]]
        steps = list(_printed(document, with_figures="figure" in row))
        if "figure" in row:
            place = [step.get("figure") for step in steps].index(row["figure"])
        else:
            place = sum(step["part"] == "problem" for step in steps) + row["after"]
            drawn = [row[key] for key in ("first", "description") if key in row]
            image = {"tag": "IMAGE", "role": "reasoning"}
            steps[place:place] = [image | {"text": text} for text in drawn]
            place += len(drawn) - 1
        chain = Chain(steps=[Step(id=at, author="source", **s) for at, s in enumerate(steps)])
        yield Case(row["label"], document.section, chain, chain.steps[place])


def _printed(document: Document, with_figures: bool) -> Iterator[dict]:
    """The problem, then the solution a sentence at a time."""
    figures = {figure.id: figure for figure in document.figures}
    posing = True
    for block in document.blocks:
        posing &= block.part in ("background", "context", "problem")
        step = {"tag": "TEXT", "part": "problem" if posing else "solution"}
        if not block.figure:
            pieces = sentences(block.text) if block.kind == "text" else [block.text]
            yield from (step | {"text": each} for each in pieces)
        elif posing or with_figures:
            figure, role = figures[block.figure], "given" if posing else "reasoning"
            text = figure.description or figure.caption
            yield step | {"tag": "IMAGE", "text": text, "role": role, "figure": figure.id}


def written_cases(labelled: Iterable[dict]) -> Iterator[Case]:
    """From chains that have no book behind them, each with several candidates for one place."""
    for number, row in enumerate(labelled):
        place = len(parse_tagged(row["before"])) + 1
        for image in row["images"]:
            shown = f"[DECISION] Draw.\n[IMAGE] <{image['description']}>"
            chain = chain_of(parse_tagged(f"{row['before']}\n{shown}\n{row['after']}"))
            yield Case(image["label"], str(number), chain, chain.steps[place])
