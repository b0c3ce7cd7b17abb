"""All the images of one chain. The free ones come first, so that a lost figure costs nothing."""

import asyncio
import json
from typing import NamedTuple

from interleave.drawing import Earlier
from interleave.rendering import jobs
from interleave.rendering.context import RenderContext
from interleave.rendering.drafts import draft_of
from interleave.rendering.faults import VERDICTS, Fault, ImageError
from interleave.rendering.new_image import NewImage
from interleave.rendering.store import Failure, ImageStore, StoredImage, figure_of, image_steps
from schemas.chain import Step
from schemas.outcome import Outcome


class ChainImages(NamedTuple):
    wanted: int
    images: dict[int, StoredImage]
    failures: list[Failure]


async def render_chain(outcome: Outcome, store: ImageStore, context: RenderContext) -> ChainImages:
    steps, images = image_steps(outcome), store.of(outcome)
    result = ChainImages(len(steps), images, [])
    if steps and all(step.spec for step in steps):
        if len(images) < len(steps):
            try:
                await _from_own_specs(outcome, images, store, context)
            except ImageError as error:
                result.failures.append(_failure(outcome, steps[0], error))
        return result
    for step in steps:
        if step.id not in images:
            try:
                if image := await _from_source(outcome, step, store, context):
                    images[step.id] = image
            except ImageError as error:
                result.failures.append(_failure(outcome, step, error))
    if not result.failures and (failure := await _from_model(outcome, images, store, context)):
        result.failures.append(failure)
    return result


async def _from_own_specs(
    outcome: Outcome, images: dict[int, StoredImage], store: ImageStore, context: RenderContext
) -> None:
    """A generated task's pictures, in one job, since each builds on the last."""
    steps = image_steps(outcome)
    specs = [json.dumps(step.spec, ensure_ascii=False, separators=(",", ":")) for step in steps]
    pngs = await context.work(jobs.from_own_specs, specs, figure_of(outcome, steps[0]))
    if isinstance(pngs, Fault):
        raise ImageError(*pngs)

    def put() -> None:
        for step, spec, png in zip(steps, specs, pngs, strict=True):
            images[step.id] = store.put(outcome, step.id, png, spec, origin="markup")

    await asyncio.to_thread(put)


async def _from_source(
    outcome: Outcome, step: Step, store: ImageStore, context: RenderContext
) -> StoredImage | None:
    """None if the model has to draw it."""
    if not (figure := figure_of(outcome, step)):
        return None
    if figure.files:
        if isinstance(png := await context.work(jobs.from_files, figure), Fault):
            raise ImageError(*png)
        return await asyncio.to_thread(store.put, outcome, step.id, png, origin="file")
    if figure.markup:
        if not (drawn := await context.work(jobs.from_markup, figure.markup)):
            return None
        spec, png = drawn
        return await asyncio.to_thread(store.put, outcome, step.id, png, spec, origin="markup")
    if not context.settings.draw_missing:
        way = "render.draw_missing draws it from its description"
        raise ImageError("source/no-file", f"the source has no file for {figure.label}; {way}")
    return None


async def _from_model(
    outcome: Outcome, images: dict[int, StoredImage], store: ImageStore, context: RenderContext
) -> Failure | None:
    """Adds to `images`, in order, until one fails."""
    assert outcome.chain, "a shipped outcome has its chain"
    steps, judge = image_steps(outcome), context.judge.identity if context.judge else ""
    for place, step in enumerate(steps):
        old = images.get(step.id)
        if old and not (judge and old.is_written and old.judge != judge):
            continue
        if not old and (known := store.verdict(outcome, context.stamp)) and known.step == step.id:
            return known
        earlier = {each.id: _read(images[each.id]) for each in steps[:place]}
        figure = figure_of(outcome, step)
        job = NewImage(context, outcome.chain, step, earlier, figure.markup if figure else "")
        try:
            if old and not await job.objection(png := old.path.read_bytes()):
                job.spec, job.origin, job.paid = old.spec, old.origin, old.paid.plus(job.paid)
            else:
                # Those that follow may have been drawn on the one that this replaces.
                for later in (each.id for each in steps[place:] if each.id in images):
                    if images[later].is_written:
                        store.forget(outcome, later)
                        del images[later]
                job = NewImage(context, outcome.chain, step, earlier, job.markup)
                png = await job.made(await draft_of(outcome, step, images, context))
        except ImageError as error:
            failure = _failure(outcome, step, error)
            failure = failure.model_copy(update={"spec": job.spec, "paid": job.paid})
            if error.cause.startswith(VERDICTS):
                store.forget(outcome, step.id)
                images.pop(step.id, None)
                store.put_verdict(outcome, context.stamp, failure)
            return failure
        images[step.id] = await asyncio.to_thread(
            store.put, outcome, step.id, png, job.spec, judge, job.origin, job.paid
        )
    return None


def _read(image: StoredImage) -> Earlier:
    return Earlier(image.spec, image.path.read_bytes())


def _failure(outcome: Outcome, step: Step, error: ImageError) -> Failure:
    return Failure(id=outcome.id, step=step.id, cause=error.cause, reason=str(error))
