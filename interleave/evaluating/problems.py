"""What a model is scored on: a run's validation split, fresh tasks, or a source's problems."""

import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import cycle, islice, zip_longest
from pathlib import Path
from typing import NamedTuple

import sources
from interleave.drawing import Earlier
from interleave.exports.examples import PICTURE, example_of
from interleave.publishing.publish import republish, shipped
from interleave.recipes.recipe import Recipe
from interleave.rendering.faults import Fault
from interleave.rendering.jobs import from_files, from_own_specs
from interleave.rendering.store import figure_of, read_images
from interleave.running.selection import select
from interleave.solving.answers import can_judge
from interleave.solving.loop import Question
from interleave.solving.settings import IN_WORDS, Style
from interleave.storage.shards import ShardSettings, Split, split_of
from interleave.storage.source_images import with_copies
from schemas.chain import Chain, Step
from schemas.document import Document, Unreadable
from schemas.errors import RequestError
from schemas.outcome import Outcome
from schemas.tagged import defused, to_tagged
from sources.tasks.reader import families_in

TASKS = 200
FRESH_SEED = 1_000_003
_UNJUDGED = "without an answer that can be checked"
# Tasks are made until enough fall in the validation split, but not for ever.
_MOST_TRIES_EACH = 100


class Problem(NamedTuple):
    id: str
    family: str
    """Its source, unless it is a generated task."""
    difficulty: int | None
    answer: str
    check: str | None
    pose: Callable[[Style | None], Question]
    """As the exports pose it. Raises `RequestError` if a picture is missing."""


def _split(run: Path, split: Split) -> Iterator[tuple[str, Outcome]]:
    share = republish(run).shard_settings.validation_share
    for each in shipped(run):
        if each.document and split_of(each.document.section, share) == split:
            yield each.document.section, each


def trained_sections(run: Path) -> frozenset[str]:
    return frozenset(section for section, _ in _split(run, "train"))


def of_run(
    run: Path, limit: int | None, left_out: Counter[str], seen: Collection[str]
) -> list[Problem]:
    """`seen` are sections that the model was trained on."""
    held = list(_split(run, "validation"))
    left_out.update("trained on" for section, _ in held if section in seen)
    with read_images(run) as store:
        found = [
            (
                with_copies(run, each),
                {step: (it.spec, it.path) for step, it in store.of(each).items()},
            )
            for section, each in held
            if section not in seen
        ]
    return _spread(_problems(found, left_out), limit)


def of_sources(
    recipe: Recipe, limit: int | None, left_out: Counter[str], seen: Collection[str]
) -> list[Problem]:
    def usable(source: sources.SourceSettings) -> Iterator[tuple[Outcome, _Stored]]:
        source = source.model_copy(update={"held_out": True})
        items = _fresh(source, limit or TASKS) if source.is_generated else select([source], None)
        for item in items:
            if isinstance(item, Unreadable) or item.holes:
                left_out["unreadable"] += 1
            elif item.section in seen:
                left_out["trained on"] += 1
            else:
                yield _outcome(item), {}

    found = (islice(_problems(usable(each), left_out), limit) for each in recipe.admitting())
    return _spread([problem for own in found for problem in own], limit)


def _fresh(settings: sources.SourceSettings, count: int) -> Iterator[Document]:
    """Only instances that any run would validate on, since a small family repeats itself."""
    update = {"recipe_limit": count * _MOST_TRIES_EACH, "seed": settings.seed + FRESH_SEED}
    share = ShardSettings().validation_share
    for family, room in Counter(islice(cycle(families_in(settings.location)), count)).items():
        made = sources.read(settings.model_copy(update=update | {"location": family}))
        tasks = (each for each in made if isinstance(each, Document))
        yield from islice((it for it in tasks if split_of(it.section, share) == "validation"), room)


def _outcome(document: Document) -> Outcome:
    """With a chain that poses the problem."""
    described = {each.id: each.description or each.caption for each in document.figures}
    blocks = [each for each in document.blocks if each.part in ("context", "problem")]
    steps = (
        Step(
            id=id,
            tag="IMAGE",
            text=described[it.figure],
            author="source",
            role="given",
            figure=it.figure,
        )
        if it.figure
        else Step(id=id, tag="TEXT", text=it.text, author="source", part="problem")
        for id, it in enumerate(blocks)
    )
    chain = document.chain or Chain(steps=tuple(steps))
    return Outcome(
        id=document.id, source=document.source, status="accepted", document=document, chain=chain
    )


_Stored = dict[int, tuple[str | None, Path]]


def _problems(
    found: Iterable[tuple[Outcome, _Stored]], left_out: Counter[str]
) -> Iterator[Problem]:
    for outcome, stored in found:
        assert outcome.chain and outcome.document, "an accepted outcome has both"
        chain, answer = outcome.chain, example_of(outcome).checkable_answer()
        if not (answer and can_judge(answer, chain.check)):
            left_out[_UNJUDGED] += 1
            continue
        family, pose = chain.family or outcome.source, partial(_posed, outcome, stored)
        yield Problem(outcome.id, family, chain.difficulty, answer, chain.check, pose)


def _spread(problems: Iterable[Problem], limit: int | None) -> list[Problem]:
    """Each family and difficulty gives its share, and then they stand together."""
    groups: dict[tuple[str, int], list[Problem]] = {}
    for each in problems:
        groups.setdefault((each.family, each.difficulty or 0), []).append(each)
    ordered = sorted(groups, key=lambda key: key[::-1])
    dealt = (it for turn in zip_longest(*map(groups.__getitem__, ordered)) for it in turn if it)
    return sorted(islice(dealt, limit), key=lambda each: each.family)


def _posed(outcome: Outcome, stored: _Stored, style: Style | None) -> Question:
    example = example_of(outcome, with_images=style not in IN_WORDS)
    if style in IN_WORDS and any(not step.text for step in example.posed()):
        raise RequestError("its picture has no description, and the model reads only words")
    if style == "document":
        return [defused(to_tagged(example.given))]
    pictures = (_picture(outcome, step, stored) for step in example.pictured())
    return [next(pictures) if piece is PICTURE else piece for piece in example.prompt().pieces]


def _picture(outcome: Outcome, step: Step, stored: _Stored) -> Earlier:
    if step.id in stored:
        spec, path = stored[step.id]
        return Earlier(spec, path.read_bytes())
    figure, spec = figure_of(outcome, step), json.dumps(step.spec) if step.spec else None
    if spec:
        drawn = from_own_specs([spec], figure)
        png = drawn if isinstance(drawn, Fault) else drawn[0]
    elif figure and figure.files:
        png = from_files(figure)
    else:
        raise RequestError("its picture is not drawn yet: run interleave render")
    if isinstance(png, Fault):
        raise RequestError(png.reason)
    return Earlier(spec, png)
