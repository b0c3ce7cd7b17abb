"""A run's chains without what their pictures add, to train a model that ours is compared with."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import cycle
from typing import NamedTuple

from interleave.exports.format import Job
from interleave.models.tokens import token_counter
from interleave.publishing.publish import shipped
from interleave.rendering.store import StoredImage, read_images
from interleave.storage.shards import split_of
from schemas.chain import ANSWER_LEAD, Chain, Step
from schemas.outcome import Outcome
from schemas.tagged import defused, to_tagged


class Pictured(NamedTuple):
    outcome: Outcome
    stored: dict[int, StoredImage]
    """The pictures that are drawn, by step."""

    @property
    def chain(self) -> Chain:
        assert self.outcome.chain, "it was accepted"
        return self.outcome.chain

    def with_steps(self, steps: Iterable[Step]) -> "Pictured":
        chain = self.chain.with_steps(steps)
        return self._replace(outcome=self.outcome.model_copy(update={"chain": chain}))


def pictured_chains(job: Job, with_specs: bool = False) -> Iterator[Pictured]:
    """The chains that ship, under the job's control if it has one."""
    with read_images(job.run) as store:
        wanted = job.with_images or with_specs
        chains = (Pictured(it, store.of(it) if wanted else {}) for it in shipped(job.run))
        yield from _controlled(chains, job) if job.control else chains


def _controlled(chains: Iterable[Pictured], job: Job) -> Iterator[Pictured]:
    count_tokens = token_counter(job.report.shard_settings.tokenizer)
    if job.control == "shuffled":
        changed = _shuffled(chains, job.report.shard_settings.validation_share)
    else:
        steps_of = _STEPS[str(job.control)]
        changed = (it.with_steps(steps) if (steps := steps_of(it)) else None for it in chains)
    for each in changed:
        if each:
            tokens = count_tokens(defused(to_tagged(each.chain.steps)))
            yield each._replace(outcome=each.outcome.model_copy(update={"tokens": tokens}))
        else:
            job.counts["no control"] += 1


def _is_drawn(step: Step) -> bool:
    """Givens and evidence are data, without which no arm could answer."""
    return step.tag == "IMAGE" and not step.is_posed and step.role != "evidence"


def _replied(chain: Chain, texts: Sequence[str]) -> list[Step]:
    kept = [step for step in chain.steps if step.is_posed or step.role == "evidence"]
    first = max(step.id for step in chain.steps) + 1
    author = chain.steps[-1].author
    return kept + [
        Step(id=id, tag="TEXT", text=text, author=author) for id, text in enumerate(texts, first)
    ]


def _text_only(each: Pictured) -> list[Step]:
    told = each.chain.text_only
    return _replied(each.chain, told.rsplit("\n", 1)) if told else []


def _no_images(each: Pictured) -> list[Step]:
    return [it for it in each.chain.steps if not _is_drawn(it) and it.tag != "DECISION"]


def _answers(each: Pictured) -> list[Step]:
    chain, document = each.chain, each.outcome.document
    if chain.family:
        return _replied(chain, [chain.steps[-1].text])
    answer = chain.answer or (document and document.answer)
    return _replied(chain, [ANSWER_LEAD + answer]) if answer else []


_STEPS = {"text-only": _text_only, "no-images": _no_images, "answers": _answers}


def _shuffled(chains: Iterable[Pictured], validation_share: float) -> Iterator[Pictured | None]:
    """Each takes the pictures of the one before it of its kind, licence and split, in a ring."""
    first: dict[object, Pictured] = {}
    last: dict[object, Pictured] = {}
    for each in chains:
        chain, document = each.chain, each.outcome.document
        assert document, "it was accepted"
        if not any(map(_is_drawn, chain.steps)):
            yield each
            continue
        split = split_of(document.section, validation_share)
        key = chain.family or document.source, chain.language, document.licence, split
        if key in last:
            yield _with_pictures_of(last[key], each)
        first.setdefault(key, each)
        last[key] = each
    for kind, each in first.items():
        yield None if last[kind] is each else _with_pictures_of(last[kind], each)


def _with_pictures_of(donor: Pictured, own: Pictured) -> Pictured:
    """A call stays the chain's own, so that only what comes back is wrong."""
    theirs = cycle(filter(_is_drawn, donor.chain.steps))
    taken = {step.id: next(theirs) for step in own.chain.steps if _is_drawn(step)}
    stored = {id: image for id, image in own.stored.items() if id not in taken}
    for id, step in taken.items():
        if id in own.stored and step.id in donor.stored:
            stored[id] = own.stored[id]._replace(path=donor.stored[step.id].path)
    steps = (
        step.model_copy(update={"text": taken[step.id].text}) if step.id in taken else step
        for step in own.chain.steps
    )
    ours, other = own.outcome.document, donor.outcome.document
    assert ours and other, "both were accepted"
    credit = "; pictures from ".join(dict.fromkeys((ours.attribution, other.attribution)))
    credited = {"document": ours.model_copy(update={"attribution": credit})}
    return Pictured(own.outcome.model_copy(update=credited), stored).with_steps(steps)
