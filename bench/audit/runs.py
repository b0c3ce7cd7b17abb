"""Runs to review, made without a model: the sample book's chains, with made-up verdicts."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from random import Random

from bench.common import SAMPLES, documents, rows
from gates.verdicts import Fault, verdict
from interleave.publishing.publish import publish
from interleave.publishing.run_folder import store_recipe
from interleave.recipes.recipe import Recipe
from interleave.restructure.assemble import assemble
from interleave.restructure.plan import Plan
from interleave.restructure.units import outline
from interleave.storage.corpus import rebuild_corpus
from interleave.storage.ledger import Spend
from schemas.chain import Chain, Step
from schemas.document import Document
from schemas.outcome import Outcome


@cache
def _illustrated() -> list[tuple[Document, Chain]]:
    found = documents(SAMPLES, "example", "exercise")
    planned = ((found[row["id"]], row["plan"]) for row in rows("sample-plans.jsonl"))
    chains = ((d, assemble(Plan.model_validate(plan), outline(d))) for d, plan in planned)
    return [(d, chain) for d, chain in chains if any(s.role == "reasoning" for s in chain.steps)]


def made_up(source: str, count: int, cause: str = "") -> Iterator[Outcome]:
    """Each has a text of its own. With a `cause`, they are rejected and have a pruned image."""
    for number in range(count):
        name = f"{source}:{cause.partition('/')[0] or 'kept'}-{number}"
        document, draft = _illustrated()[number % len(_illustrated())]
        ending = Step(id=len(draft.steps) + 1, tag="TEXT", text=f"So ends {name}.", author="model")
        score = Random(name).uniform(0.5, 1)
        verdicts = [
            verdict("gain", None, step, score=score, relevance=1.0)
            for step in draft.steps
            if step.role == "reasoning"
        ]
        if cause:
            pruned = Step(id=len(draft.steps), tag="IMAGE", text="A rough sketch.", author="model")
            fault = Fault("filler", "it does not say what is drawn")
            verdicts.append(verdict("gain", fault, pruned, score=score / 4, relevance=0.2))
        yield Outcome(
            id=name,
            source=source,
            status="rejected" if cause else "accepted",
            cause=cause,
            reason="it was made to fail" * bool(cause),
            document=document.model_copy(update={"id": name, "source": source}),
            chain=draft.with_steps([*draft.steps, ending]),
            verdicts=(*verdicts, verdict("answer", None)),
            tokens=400,
        )


def write_run(folder: Path, outcomes: Iterable[Outcome], **review: float) -> Path:
    source = {"kind": "openstax", "location": str(SAMPLES)}
    recipe = Recipe.model_validate({"sources": [source], "review": review})
    with rebuild_corpus(folder) as corpus:
        for place, outcome in enumerate(outcomes):
            corpus.put(place, outcome)
    store_recipe(folder, recipe)
    publish(folder, recipe, Spend(), ())
    return folder
