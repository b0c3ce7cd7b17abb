"""Accepts or rejects tagged chains that were made elsewhere, and so have no source."""

import asyncio
import json
import re
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from gates.judge import exact_checks, faults
from gates.verdicts import Fault, Gate, chain_gate
from interleave.concurrency import task_group
from interleave.writing.asking import Model, NoReplyError, Prompts
from interleave.writing.critic import Critic, read_verdicts
from interleave.writing.kinds import EXAMPLE
from interleave.writing.material import Material
from schemas.base import Frozen
from schemas.chain import Chain, Role, Step, Tag, Verdict
from schemas.document import Document
from schemas.errors import InterleaveError, PostponedError, RequestError
from schemas.tagged import parse_tagged, to_tagged

MAX_CHARACTERS = 200_000
MAX_STEPS = 500
SOURCELESS = Document(
    id="", source="", section="", licence="", attribution="", origin="", form="example", blocks=()
)
_TAGS = "|".join(get_args(Tag))
# The format puts a backslash before a literal tag, so a bare one starts a step wherever it is.
_TYPED_TAG = re.compile(rf"(?<!\\)\[({_TAGS})\]:?|^[ \t]*\[((?i:{_TAGS}))\]:?", re.MULTILINE)
_ARRAY = re.compile(r"\[\s*(?:\{|$)")
_NO_SOURCE = "This chain has no source. An image of measured data is a real figure: believe it."
_EXCERPT = (
    "It is an excerpt about one decision. Step 1 holds the question and any working so far, and "
    "the excerpt may stop before the answer, which is no fault."
)

Judge = Callable[[Chain], Awaitable[list[Verdict]]]


class CheckedImage(Frozen):
    role: Role
    score: float
    """With a critic there is no score, so it is 1 or 0."""
    kept: bool
    """No fault was found in it."""
    reason: str


class Checked(Frozen):
    id: str | int
    accepted: bool
    reason: str = ""
    images: tuple[CheckedImage, ...] = ()
    text: str = ""
    """The whole chain, with its tags as shards have them."""
    verdicts: tuple[Verdict, ...] = ()
    error: bool = False
    """The row could not be read or judged."""
    waiting: Literal["budget", "batch"] | None = None
    """Why the critic has not replied yet."""
    judge: Literal["critic", "score"] = "score"
    """What judged its images."""


def by_score(gain: Gate, own: Sequence[Gate] = ()) -> Judge:
    async def judge(chain: Chain) -> list[Verdict]:
        return exact_checks(chain, SOURCELESS, [_structure, *own, gain])

    return judge


def by_critic(model: Model, prompts: Prompts, own: Sequence[Gate] = ()) -> Judge:
    """A chain that fails an exact check is not paid for."""
    critic = Critic(model, prompts, EXAMPLE, Material(SOURCELESS))

    async def judge(chain: Chain) -> list[Verdict]:
        if faults(exact := exact_checks(chain, SOURCELESS, [_structure, *own])):
            return exact
        request = await critic.request(chain)
        *opening, asked = request.messages
        notes = [_NO_SOURCE, *[_EXCERPT] * (chain.steps[0].tag == "CONTEXT")]
        asked = asked.model_copy(update={"content": "\n".join([*notes, asked.content])})
        request = request.model_copy(update={"messages": (*opening, asked)})
        return exact + await model.read(request, partial(read_verdicts, chain))

    return judge


@chain_gate("interleaved")
def _structure(chain: Chain, document: Document) -> Fault | None:
    if not all(step.text for step in chain.steps):
        return Fault("empty-step", "one of its steps is empty")
    if all(step.part == "problem" or step.tag == "DECISION" for step in chain.steps):
        return Fault("no-reasoning", "nothing follows the problem")
    if all(step.tag not in ("IMAGE", "DECISION") for step in chain.steps):
        return Fault("no-image", "it has no image, and no [DECISION] that words are enough")
    return None


async def check_file(
    path: Path, judge: Judge, write: Callable[[Checked], object], at_once: int = 1
) -> None:
    """Writes a row for each row, in their order."""
    async with task_group() as group:
        pending: deque[asyncio.Task[Checked]] = deque()
        for place, line in _lines(path):
            pending.append(group.create_task(_check_line(line, place, judge)))
            if len(pending) >= at_once:
                write(await pending.popleft())
        for task in pending:
            write(await task)


def _lines(path: Path) -> Iterator[tuple[str, str]]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if number == 1 and _ARRAY.match(line):
                    raise InterleaveError(f"{path} is a JSON array; save one object to a line")
                if line.strip():
                    yield f"{path.name}:{number}", line
    except UnicodeDecodeError:
        raise InterleaveError(f"{path}: not UTF-8 text; save it as UTF-8") from None


async def _check_line(line: str, place: str, judge: Judge) -> Checked:
    name: str | int = place
    try:
        if len(line) > MAX_CHARACTERS:
            raise ValueError(f"the row is longer than {MAX_CHARACTERS:,} characters")
        row = json.loads(line)
        fields = {key.strip().lower(): row[key] for key in row} if isinstance(row, dict) else {}
        name = fields["id"] if isinstance(fields.get("id"), str | int) else place
        if not isinstance(text := fields.get("text"), str):
            raise ValueError('the row is not an object with a "text" string')
        f"{name}{text}".encode()  # JSON can spell half a character, which no file can hold.
        return await check_chain(name, text, judge)
    except UnicodeEncodeError:
        reason = f"{place}: it holds half of a Unicode character"
        return Checked(id=place, accepted=False, reason=reason, error=True)
    except PostponedError as error:
        return Checked(id=name, accepted=False, reason=str(error), error=True, waiting=error.code)
    except (ValueError, RecursionError, RequestError, NoReplyError) as error:
        cause = f"not JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
        return Checked(id=name, accepted=False, reason=f"{place}: {cause}", error=True)


async def check_chain(name: str | int, tagged: str, judge: Judge) -> Checked:
    parsed = parse_tagged(_as_shards_have_it(tagged))
    if len(parsed) > MAX_STEPS:
        raise ValueError(f"the chain has more than {MAX_STEPS} steps")
    chain = chain_of(parsed)
    verdicts = await judge(chain)
    reasons = (
        each.reason if each.step is None else f"step {each.step + 1}: {each.reason}"
        for each in faults(verdicts)
    )
    return Checked(
        id=name,
        accepted=not faults(verdicts),
        reason=next(reasons, ""),
        images=tuple(_image(step, step.role, verdicts) for step in chain.steps if step.role),
        text=to_tagged(chain.steps),
        verdicts=tuple(verdicts),
    )


def _as_shards_have_it(typed: str) -> str:
    """People type tags in lower case, with a colon, or in the middle of a line."""
    typed = typed.replace("\r\n", "\n")
    tags: list[re.Match[str]] = []
    for found in _TYPED_TAG.finditer(typed):
        # Under a proper [CODE], a line such as `[context]` is a section of a settings file.
        in_code = tags and "[CODE]" in tags[-1][0]
        if not (in_code and not found[0].isupper()):
            tags.append(found)
    starts = [*(each.start() for each in tags), len(typed)]
    steps = [typed[: starts[0]].strip()]
    for found, end in zip(tags, starts[1:], strict=True):
        tag, text = (found[1] or found[2]).upper(), typed[found.end() : end]
        # Code keeps the indentation of its first line.
        text = text.removeprefix(" ").lstrip("\n").rstrip() if tag == "CODE" else text.strip()
        steps.append(f"[{tag}] {text}")
    return "\n".join(steps).lstrip()


def chain_of(parsed: Sequence[tuple[Tag, str]]) -> Chain:
    """Tagged text marks neither the problem nor an image's role, so both come from position."""
    steps: list[Step] = []
    posed = reasoning = False
    for place, (tag, text) in enumerate(parsed):
        reasoning |= tag == "DECISION" or (posed and tag in ("TEXT", "CONTINUE"))
        posed |= tag in ("TEXT", "CONTEXT")
        role: Role = "answer" if place == len(parsed) - 1 else "reasoning"
        steps.append(
            Step(
                id=place,
                tag=tag,
                text=text,
                author="model",
                part="solution" if reasoning else "problem",
                role=(role if reasoning else "given") if tag == "IMAGE" else None,
            )
        )
    return Chain(steps=tuple(steps))


def _image(step: Step, role: Role, verdicts: Sequence[Verdict]) -> CheckedImage:
    own = [each for each in verdicts if each.step == step.id]
    reasons = [each.reason for each in faults(own)]
    scores = (each.scores["score"] for each in own if "score" in each.scores)
    return CheckedImage(
        role=role,
        score=next(scores, float(not reasons)),
        kept=not reasons,
        reason=next(iter(reasons), ""),
    )
