"""Runs the gates on tagged chains that were made elsewhere, and so have no source."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, get_args

from gates.judge import Judge, rejection
from gates.text.pictures import ASKS_FOR_PICTURE, DERIVATION, LABEL
from schemas.base import Frozen
from schemas.chain import Chain, Role, Step, Tag, Verdict
from schemas.document import Document
from schemas.errors import InterleaveError, RequestError
from schemas.tagged import parse_tagged, to_tagged

MAX_CHARACTERS = 200_000
MAX_STEPS = 500
SOURCELESS = Document(
    id="", source="", section="", licence="", attribution="", origin="", form="example", blocks=()
)
_TAGS = "|".join(get_args(Tag))
# The format puts a backslash before a literal tag, so a bare one starts a step wherever it is.
_TYPED_TAG = re.compile(rf"(?<!\\)\[({_TAGS})\]:?|^[ \t]*\[((?i:{_TAGS}))\]:?", re.MULTILINE)
_POINTS_AT_GIVEN = re.compile(rf"{LABEL.pattern}|\b(?:shown|figure|pictured)\b|如图|[:：]\Z")
_ARRAY = re.compile(r"\[\s*(?:\{|$)")


class CheckedImage(Frozen):
    role: Role
    score: float
    kept: bool
    reason: str


class Checked(Frozen):
    id: str | int
    accepted: bool
    reason: str = ""
    images: tuple[CheckedImage, ...] = ()
    text: str = ""
    """The chain without its pruned steps."""
    verdicts: tuple[Verdict, ...] = ()
    error: bool = False
    """The row could not be read or scored."""


def check_file(path: Path, judge: Judge) -> Iterator[Checked]:
    try:
        with path.open(encoding="utf-8-sig") as lines:
            for number, line in enumerate(lines, start=1):
                if number == 1 and _ARRAY.match(line):
                    raise InterleaveError(f"{path} is a JSON array; save one object to a line")
                if line.strip():
                    yield _check_line(line, f"{path.name}:{number}", judge)
    except UnicodeDecodeError:
        raise InterleaveError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def _check_line(line: str, place: str, judge: Judge) -> Checked:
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
        return check_chain(name, text, judge)
    except UnicodeEncodeError:
        reason = f"{place}: it holds half of a Unicode character"
        return Checked(id=place, accepted=False, reason=reason, error=True)
    except (ValueError, RecursionError, RequestError) as error:
        cause = f"not JSON ({error.msg})" if isinstance(error, json.JSONDecodeError) else error
        return Checked(id=name, accepted=False, reason=f"{place}: {cause}", error=True)


def check_chain(name: str | int, tagged: str, judge: Judge) -> Checked:
    parsed = parse_tagged(_as_shards_have_it(tagged))
    if len(parsed) > MAX_STEPS:
        raise ValueError(f"the chain has more than {MAX_STEPS} steps")
    draft = chain_of(parsed)
    chain, verdicts = judge(draft, SOURCELESS)
    kept = {step.id for step in chain.steps}
    failed = rejection(verdicts)
    return Checked(
        id=name,
        accepted=failed is None,
        reason=failed.reason if failed else "",
        images=tuple(_image(step, kept, verdicts) for step in draft.steps if step.tag == "IMAGE"),
        text=to_tagged(step.model_copy(update={"tag": parsed[step.id][0]}) for step in chain.steps),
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
    return Chain(steps=tuple(_step(place, parsed) for place in range(len(parsed))))


def _step(place: int, parsed: Sequence[tuple[Tag, str]]) -> Step:
    tag, text = parsed[place]
    role = _role(place, [each for each, _ in parsed]) if tag == "IMAGE" else None
    opens = tag == "TEXT" and all(each == "IMAGE" for each, _ in parsed[:place])
    return Step(
        id=place,
        tag="TEXT" if tag in ("CONTEXT", "CONTINUE") else tag,
        text=text,
        author="model",
        part="problem" if opens or not place or role == "given" else "solution",
        role=role,
    )


def _role(place: int, tags: Sequence[Tag]) -> Role:
    """Tagged text does not mark roles, so they come from an image's place."""
    earlier = tags[:place]
    if "DECISION" not in earlier and earlier.count("TEXT") + earlier.count("CONTEXT") <= 1:
        return "given"
    return "answer" if place == len(tags) - 1 else "reasoning"


def _image(step: Step, kept: set[int], verdicts: Sequence[Verdict]) -> CheckedImage:
    own = [each for each in verdicts if each.step == step.id]
    fault = next((each for each in own if not each.passed), None)
    deciding = [fault] if fault else own
    scores = [each.scores["score"] for each in deciding if "score" in each.scores]
    return CheckedImage(
        role=step.role or "reasoning",
        score=scores[-1] if scores else float(step.id in kept),
        kept=step.id in kept,
        reason=fault.reason if fault else "",
    )
