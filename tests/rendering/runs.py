"""Small finished runs with real figure files, and a server that replays specs."""

import json
from contextlib import contextmanager
from itertools import count

from PIL import Image, ImageDraw

import interleave
from interleave.publishing.publish import shipped
from interleave.publishing.run_folder import store_recipe
from interleave.recipes.recipe import Recipe
from interleave.rendering.store import read_images
from interleave.storage.corpus import rebuild_corpus
from interleave.vision.pixels import file_hash
from schemas.chain import Chain, Step
from schemas.document import Document, Figure
from schemas.outcome import Outcome
from tests.servers import completion, mock_server

TREE = {"kind": "graph", "source": "graph { 12 -- 3; 12 -- 4 }"}
BROKEN = {"kind": "graph", "source": "graph { 12 -- }"}
BOX = {"kind": "overlay", "on": 1, "marks": [{"box": ["10,10", "60,60"]}]}


def picture(path, colour="red"):
    image = Image.new("RGBA", (240, 160), (0, 0, 0, 0))
    ImageDraw.Draw(image).ellipse((80, 40, 160, 120), colour)
    image.save(path)
    return path


def figure(*files, **fields):
    paths, hashes = tuple(map(str, files)), tuple(map(file_hash, files))
    return Figure(id="f", label="Figure 1", files=paths, sha256=hashes, **fields)


def chain(name, *images):
    """Each image is a source's figure, or the description of a new one."""
    ids, figures = count(), []
    steps = [Step(id=next(ids), tag="TEXT", text=f"{name}: 12 is 3 times 4.", author="source")]
    for image in images:
        shown = None
        if isinstance(image, Figure):
            figures.append(image.model_copy(update={"id": (shown := f"f{len(figures)}")}))
        text = "The figure." if shown else image
        look = {"text": text, "role": "reasoning", "figure": shown}
        steps.append(Step(id=next(ids), tag="IMAGE", author="model", **look))
        steps.append(Step(id=next(ids), tag="TEXT", text="So it is 77.", author="source"))
    about = dict.fromkeys(["id", "source", "section", "licence", "attribution", "origin"], name)
    document = Document(**about, form="example", blocks=(), figures=tuple(figures))
    made = Chain(steps=tuple(steps))
    return Outcome(id=name, source="openstax", status="accepted", document=document, chain=made)


def adding(outcome, to):
    """Its last image builds on the step with that id."""
    *before, image, end = outcome.chain.steps
    steps = *before, image.model_copy(update={"builds_on": to}), end
    return outcome.model_copy(update={"chain": outcome.chain.with_steps(steps)})


def write_run(folder, *outcomes, **tables):
    folder.mkdir(parents=True, exist_ok=True)
    with rebuild_corpus(folder) as corpus:
        for place, outcome in enumerate(outcomes):
            corpus.put(place, outcome)
    model = {"name": "mock", "retries": 0}
    given = {"sources": [{"kind": "openstax", "location": "book"}], "model": model} | tables
    store_recipe(folder, Recipe.model_validate(given))
    return folder


def stored(folder):
    """Each chain's images, in order."""
    with read_images(folder) as store:
        return {each.id: [v for _, v in sorted(store.of(each).items())] for each in shipped(folder)}


def spec_reply(spec):
    return completion(json.dumps({"spec": spec}))


def wanted(request):
    """The description that a request asks to have drawn."""
    turns = (each["content"] for each in request["messages"] if each["role"] == "user")
    texts = (each if isinstance(each, str) else each[-1]["text"] for each in turns)
    return [text for text in texts if "Draw: " in text][-1].rpartition("Draw: ")[2]


@contextmanager
def writer(*replies, sees=True):
    """Answers in order, and then repeats the last. A dict is a spec."""
    waiting = list(replies)

    def answer(_):
        reply = waiting.pop(0) if len(waiting) > 1 else waiting[0]
        return spec_reply(reply) if isinstance(reply, dict) else reply

    with mock_server(answer, sees=sees) as server:
        yield server


def render(folder, server=None, **tables):
    """Also checks that the summary accounts for everything."""
    sources = [{"kind": "openstax", "location": "book"}]
    recipe = Recipe.model_validate({"sources": sources} | tables)
    summary = interleave.render(folder, recipe=recipe, base_url=server and server.base_url)
    assert summary.complete + summary.failed + summary.waiting == len(stored(folder))
    missing = sum(cause.images for cause in summary.causes)
    assert sum(summary.made.values()) + missing + summary.not_tried == summary.images
    assert summary.not_tried >= 0
    return summary


def causes(summary):
    return {each.cause: each.images for each in summary.causes}
