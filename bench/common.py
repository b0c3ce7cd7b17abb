"""What the benchmarks share: the real books, and the model-labelled images placed in chains."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

import sources
from gates.gain.controls import Case
from interleave.gating.checking import SOURCELESS, chain_of
from interleave.restructure.assemble import assemble, book_chain
from interleave.restructure.plan import Plan
from interleave.restructure.units import outline
from schemas.document import Document
from schemas.tagged import parse_tagged

DATA = Path(__file__).with_name("data")
SAMPLES = Path(__file__).parents[1] / "samples" / "textbook"


def books() -> Path | None:
    default = user_cache_path("interleave-test-data")
    folder = Path(os.environ.get("INTERLEAVE_TEST_DATA", default), "openstax")
    return folder if folder.is_dir() else None


def documents(folder: Path, *forms: str) -> dict[str, Document]:
    settings = sources.SourceSettings(kind="openstax", location=str(folder), forms=forms)
    return {each.id: each for each in sources.read(settings) if isinstance(each, Document)}


@cache
def examples() -> dict[str, Document]:
    folder = books() or sys.exit("set INTERLEAVE_TEST_DATA to a folder that holds openstax/")
    return documents(folder, "example")


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in (DATA / name).read_text(encoding="utf-8").splitlines()]


def labelled_cases(labelled: Iterable[dict]) -> Iterator[Case]:
    for row in labelled:
        document = examples()[row["id"]]
        if "figure" in row:
            chain = book_chain(outline(document))
            ids = {figure.id for figure in document.figures if figure.label == row["figure"]}
            image = next((step for step in chain.steps if step.figure in ids), None)
        else:
            drawn = [row[key] for key in ("first", "description") if key in row]
            moves = [{"draw": "diagram", "why": "", "as": text} for text in drawn]
            steps = [{"keep_through": row["after"]}, *moves, {"say": row["then"]}]
            chain = assemble(Plan.model_validate({"steps": steps}), outline(document))
            chain = chain.with_steps(step for step in chain.steps if step.text)
            image = [step for step in chain.steps if step.tag == "IMAGE" and not step.figure][-1]
        if image and image.role == "reasoning":
            yield Case(row["label"], document, chain, image)


def written_cases(labelled: Iterable[dict]) -> Iterator[Case]:
    """From chains that have no book behind them, each with several candidates for one place."""
    for number, row in enumerate(labelled):
        document = SOURCELESS.model_copy(update={"id": str(number), "section": str(number)})
        place = len(parse_tagged(row["before"])) + 1
        for image in row["images"]:
            shown = f"[DECISION] Draw.\n[IMAGE] <{image['description']}>"
            chain = chain_of(parse_tagged(f"{row['before']}\n{shown}\n{row['after']}"))
            yield Case(image["label"], document, chain, chain.steps[place])
