"""Small finished runs, written straight into a corpus. A picture's colour says whose it is."""

import json
from io import BytesIO
from itertools import count

from PIL import Image

from interleave.models.tokens import token_counter
from interleave.publishing.decisions import EARLIER_FILE
from interleave.publishing.publish import publish
from interleave.publishing.run_folder import store_recipe
from interleave.recipes.recipe import Recipe
from interleave.rendering.store import image_steps, write_images
from interleave.storage.corpus import rebuild_corpus
from interleave.storage.ledger import Spend
from interleave.storage.shards import ShardSettings, split_of
from schemas.chain import Chain, Step
from schemas.document import Document, Figure
from schemas.outcome import Outcome
from schemas.tagged import to_tagged

TOKENIZER = ShardSettings().tokenizer
HOME = "/home/someone"
QUOTED = (
    "It quotes <image>, <img>/x.png</img>, <video>, </think>, <|im_end|>, <|endoftext|>, "
    "<end_of_utterance>, <image_start> and {{idx}}.\u2028好."
)


def problem(text):
    return {"tag": "TEXT", "text": text, "part": "problem"}


def given(text, figure):
    return {"tag": "IMAGE", "text": text, "part": "problem", "role": "given", "figure": figure}


def say(text, tag="TEXT"):
    return {"tag": tag, "text": text}


def draw(text, role="reasoning"):
    return {"tag": "IMAGE", "text": text, "role": role, "author": "model"}


def chain(name, *steps, split="train", status="accepted", solved=False, written=None, **document):
    sections = (f"{name}/{number}" for number in count())
    fields = {
        "id": name,
        "source": "openstax",
        "section": next(each for each in sections if split_of(each, 0.05) == split),
        "licence": "CC-BY-4.0",
        "attribution": "A Book, by *Someone* <b>. https://example.org/a_book",
        "origin": f"book#{name}",
        "form": "example",
        "blocks": (),
    } | document
    made = tuple(Step(**{"id": at, "author": "source"} | step) for at, step in enumerate(steps))
    return Outcome(
        id=name,
        source=fields["source"],
        status=status,
        cause="" if status == "accepted" else "leak/answer",
        document=Document(**fields),
        chain=Chain(steps=made, solved=solved, **written or {}),
    )


FIGURES = (
    Figure(id="a", label="Figure 1", caption="Not to scale.", files=(f"{HOME}/book/a.png",)),
    Figure(id="b", label="Figure 2"),
)
OUTCOMES = [
    chain(
        "slope",
        problem("Find the force in Figure 1."),
        given("Figure 1. A slope of 25 degrees. Caption: Not to scale.", "a"),
        draw("Three forces on a dot."),
        say("Weight is at a slant."),
        draw("The same, with axes."),
        say("It is 4 N."),
        figures=FIGURES,
        answer="It is 4 N.",
    ),
    chain(
        "pair",
        given("A square.", "b"),
        problem("Which is larger?"),
        given("A circle.", "a"),
        draw("One on the other."),
        say("The corners stick out."),
        say("Answer: the square"),
        figures=FIGURES,
        solved=True,
    ),
    chain("graph", problem("Graph $y=x$."), say("It is a line."), draw("A diagonal.", "answer")),
    chain(
        "quoting",
        problem(f"Tags. {QUOTED}"),
        draw("image"),
        say(f"```\n{QUOTED}\n```", "CODE"),
        source="design",
        form="design",
        licence="MIT",
    ),
    chain(
        "draws",
        problem("A ladder leans on a wall."),
        say("The lengths must be seen.", "DECISION") | {"needs": 2},
        draw("A right triangle."),
        say("It reaches 4 m."),
    ),
    chain(
        "no-picture",
        problem("A sum has twelve terms."),
        say("Adding needs no sketch.", "DECISION"),
        say("It is 78."),
        draw("Twelve bars.", "answer"),
    ),
    chain("held", problem("Add."), draw("Two arrows."), say("It is 5."), split="validation"),
    chain(
        "paper",
        problem("Scaling"),
        draw("A falling curve.", "evidence"),
        say("Loss falls."),
        source="arxiv",
        form="paper",
        licence="CC-BY-NC-SA-4.0",
        attribution="A Paper",
        written={"answer": "It falls", "language": "en"},
    ),
    chain("undrawn", problem("Sum."), draw("One."), draw("Never drawn."), say("It is 6.")),
    chain("leaky", problem("Why?"), draw("The answer."), say("So."), status="rejected"),
]
ACCEPTED = {each.id: each for each in OUTCOMES if each.status == "accepted"}
DRAWN = {name: each for name, each in ACCEPTED.items() if name != "undrawn"}


def colours(name):
    """Of a chain's pictures, in order."""
    number = list(ACCEPTED).index(name)
    return [(20 * number, 30 * step.id, 200) for step in image_steps(ACCEPTED[name])]


def colour_of(image):
    opened = Image.open(BytesIO(image)) if isinstance(image, bytes) else image
    return opened.getpixel((0, 0))


def write_run(folder, outcomes=OUTCOMES):
    recipe = Recipe.model_validate(
        {"sources": [{"kind": "openstax", "location": HOME}], "model": {"name": f"{HOME}/writer"}}
    )
    count_tokens = token_counter(TOKENIZER)
    with rebuild_corpus(folder) as corpus:
        for place, outcome in enumerate(outcomes):
            tokens = outcome.tokens or count_tokens(to_tagged(outcome.chain.steps))
            corpus.put(place, outcome.model_copy(update={"tokens": tokens}))
    store_recipe(folder, recipe)
    (folder / EARLIER_FILE).write_text(json.dumps(["draws#1", "no-picture#1"]))  # As 0.1.0 chose.
    publish(folder, recipe, Spend(), (), ())
    return folder


def render(folder):
    with write_images(folder) as store:
        for name, outcome in ACCEPTED.items():
            for step, colour in zip(image_steps(outcome), colours(name), strict=True):
                if step.text != "Never drawn.":
                    Image.new("RGB", (64, 48), colour).save(png := BytesIO(), "PNG")
                    store.put(outcome, step.id, png.getvalue(), None if step.figure else "{}")
    return folder


def jsonl_rows(folder, pattern="*/*/part-*.jsonl"):
    lines = (line for file in folder.glob(pattern) for line in file.read_bytes().splitlines())
    return {row["id"]: row for row in map(json.loads, lines)}


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
