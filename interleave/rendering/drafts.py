"""The first specs of all a chain's new images in one request, as a batch can take a day."""

import json
from collections.abc import Mapping

from interleave.rendering import asking
from interleave.rendering.context import RenderContext
from interleave.rendering.faults import asked
from interleave.rendering.new_image import Draft, may_be_scene
from interleave.rendering.store import StoredImage, figure_of, image_steps
from schemas.chain import Step
from schemas.outcome import Outcome

_UNPAID = {"prompt_tokens": 0, "completion_tokens": 0, "cost": 0}


async def draft_of(
    outcome: Outcome, step: Step, images: Mapping[int, StoredImage], context: RenderContext
) -> Draft | None:
    """None if the image is to be asked for by itself.

    The request does not depend on what is drawn so far, so that every round finds its reply.
    """
    chain = outcome.chain
    assert chain, "a shipped outcome has its chain"
    given = {place: image for place, image in images.items() if not image.is_written}
    wanted = [each for each in image_steps(outcome) if each.id not in given]
    if context.recipe.model.batch == "off" or len(wanted) < 2:
        return None
    markup = {
        each.id: found.markup if (found := figure_of(outcome, each)) else "" for each in wanted
    }
    specs = {place: image.spec for place, image in given.items()}
    scenes = any(may_be_scene(context, each) for each in wanted)
    writer, request = context.writer(), context.prompts.specs(chain, markup, specs, scenes)
    bases = {each.builds_on for each in wanted}
    shown = {
        asking.number_of(chain, place): image.path.read_bytes()
        for place, image in sorted(given.items())
        if place in bases and not image.spec
    }
    if viewer := shown and await context.viewer():
        writer, request = viewer, asking.showing(request, shown)
    with asked():
        reply = await writer.complete(request)
    if not (texts := asking.specs_in(reply, len(wanted))):
        return None
    place = wanted.index(step)
    is_as_drafted = all(images[e.id].spec == texts[n] for n, e in enumerate(wanted[:place]))
    if not is_as_drafted and _builds(texts[place]):
        return None
    # The first image bears the cost of all.
    own = reply.model_copy(update={"text": texts[place]} | (_UNPAID if place else {}))
    return Draft(own, frozenset(shown if viewer else ()))


def _builds(draft: str) -> bool:
    """Whether it relies on how an earlier image was drawn."""
    match json.loads(draft):
        case {"spec": {"kind": "overlay"} | {"extends": True}}:
            return True
    return False
