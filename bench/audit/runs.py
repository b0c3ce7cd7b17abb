"""Runs to review, made of records: a problem of the sample book, with made-up verdicts."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random

from interleave.publishing.publish import publish
from interleave.publishing.run_folder import store_recipe
from interleave.recipes.recipe import Recipe
from interleave.storage.corpus import rebuild_corpus
from interleave.storage.ledger import Spend
from interleave.vision.pixels import file_hash
from schemas.chain import Chain, Step, Verdict
from schemas.document import Block, Document, Figure
from schemas.outcome import Outcome

SAMPLES = Path(__file__).parents[2] / "samples" / "textbook"
_PROBLEM = r"A lamp of weight $\vec{W}$ hangs from two cables. Find the tension in each."
_WORKING = r"By symmetry the tensions are equal. So $$2T \sin 30^\circ = W.$$"
_FORCES = "Three forces act on the knot: two tensions up and outwards, and the weight down."


def _figure(number: int, name: str, description: str) -> Figure:
    file = SAMPLES / "media" / f"{name}.png"
    files = {"files": (str(file),), "sha256": (file_hash(file),)}
    return Figure(id=name, label=f"Figure {number}", description=description, **files)


_DOCUMENT = Document(
    **dict.fromkeys(("id", "source", "section", "attribution", "origin"), "sample"),
    licence="CC0-1.0",
    form="example",
    title="A hanging lamp",
    blocks=(
        Block(kind="text", text=_PROBLEM, part="problem"),
        Block(kind="figure", text="", part="problem", figure="lamp-cables"),
        Block(kind="figure", text="", part="solution", figure="lamp-free-body"),
        Block(kind="text", text=f"Check the units. {_WORKING}", part="solution"),
    ),
    figures=(_figure(1, "lamp-cables", "A lamp hangs."), _figure(2, "lamp-free-body", _FORCES)),
)
_STEPS = (
    Step(id=0, tag="TEXT", text=_PROBLEM, author="source", part="problem"),
    Step(id=1, tag="DECISION", text="I need the forces on the knot.", author="model"),
    Step(
        id=2, tag="IMAGE", text=_FORCES, author="source", role="reasoning", figure="lamp-free-body"
    ),
    Step(id=3, tag="TEXT", text=_WORKING, author="source"),
)


def made_up(source: str, count: int, cause: str = "") -> Iterator[Outcome]:
    """Scored, as release 0.1.0 stored them. Each has a text of its own.

    With a `cause`, they are rejected and have a pruned image.
    """
    for number in range(count):
        name = f"{source}:{cause.partition('/')[0] or 'kept'}-{number}"
        ending = Step(id=5, tag="TEXT", text=f"So ends {name}.", author="model")
        scores = {"score": (score := Random(name).uniform(0.5, 1)), "relevance": 1.0}
        verdicts = [Verdict(gate="gain", passed=True, step=2, text=_FORCES, scores=scores)]
        if cause:
            fault = {"code": "filler", "reason": "it does not say what is drawn"}
            pruned = {"step": 4, "text": "A rough sketch.", "scores": scores | {"score": score / 4}}
            verdicts.append(Verdict(gate="gain", passed=False, **fault, **pruned))
        yield Outcome(
            id=name,
            source=source,
            status="rejected" if cause else "accepted",
            cause=cause,
            reason="it was made to fail" * bool(cause),
            document=_DOCUMENT.model_copy(update={"id": name, "source": source}),
            chain=Chain(steps=(*_STEPS, ending)),
            verdicts=(*verdicts, Verdict(gate="answer", passed=True)),
            tokens=400,
        )


def criticised(outcome: Outcome, repaired: bool = False) -> Outcome:
    """As a writer and a critic leave it. A rejected one has a needless image."""
    steps = tuple(each.model_copy(update={"author": "model"}) for each in outcome.chain.steps)
    chain = Chain(steps=steps, answer="$T = W$", language="en")
    image = Verdict(gate="critic", passed=True, step=2, reason="The balance is read from it.")
    if outcome.status == "rejected":
        needless = {"passed": False, "code": "needless", "reason": "It only repeats the text."}
        image = image.model_copy(update=needless)
        outcome = outcome.ended_by(image)
    changes = {"chain": chain, "verdicts": (image, Verdict(gate="answer", passed=True))}
    if repaired:
        slip = steps[3].model_copy(update={"text": r"So $T \cos 30^\circ = W$."})
        fault = Verdict(gate="critic", passed=False, code="false", reason="Both pull.", step=3)
        changes["draft"] = chain.with_steps([*steps[:3], slip, *steps[4:]])
        changes["draft_verdicts"] = (fault,)
    return outcome.model_copy(update=changes)


def write_run(folder: Path, outcomes: Iterable[Outcome], **review: float) -> Path:
    source = {"kind": "openstax", "location": str(SAMPLES)}
    recipe = Recipe.model_validate({"sources": [source], "review": review})
    with rebuild_corpus(folder) as corpus:
        for place, outcome in enumerate(outcomes):
            corpus.put(place, outcome)
    store_recipe(folder, recipe)
    publish(folder, recipe, Spend(), (), ())
    return folder
