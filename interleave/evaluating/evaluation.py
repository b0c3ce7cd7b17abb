"""One model on a list of problems, with its pictures and without them."""

import asyncio
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from io import BytesIO
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image
from pydantic import Field

from interleave.evaluating.page import write_page
from interleave.evaluating.problems import Problem
from interleave.evaluating.scores import OWN, Ablation, Mark, Score, scores
from interleave.models.tokens import public_name
from interleave.solving.answers import judged, plain
from interleave.solving.local import saved
from interleave.solving.loop import Attempt, Drawing, Question, Tamper, attempt, picture_of
from interleave.solving.pencil import Drawn
from interleave.solving.settings import SolveSettings
from interleave.solving.solver import Solver, open_solver
from interleave.storage.ledger import LEDGER_FILE
from interleave.terminal.progress import RunProgress
from schemas.base import Frozen
from schemas.errors import InterleaveError, RequestError
from schemas.files import replacing, write_lines
from schemas.pictures import to_png

# Their pictures are in memory together.
_PROBLEMS_AT_ONCE = 512
_TRANSCRIPTS = "transcripts.jsonl"


class Evaluation(Frozen):
    model: str
    style: str
    instruction: str | None
    samples: int
    problems: int
    accuracy: float
    tokens: float
    """The mean length of a finished conversation, pictures included."""
    scores: tuple[Score, ...]
    endings: dict[str, int]
    """Of the attempts with the model's own pictures. All but `answer` count as wrong."""
    unverified: int
    """Answers that could not be compared with the right one. They count as wrong."""
    left_out: dict[str, int]
    page: Path
    marks: tuple[Mark, ...] = Field(exclude=True, repr=False)


class _Tried(NamedTuple):
    problem: Problem
    question: Question
    attempts: dict[str, list[Attempt]]
    drawn: Drawn


async def evaluate(
    problems: Sequence[Problem],
    left_out: Counter[str],
    settings: SolveSettings,
    ablations: Sequence[Ablation],
    out: Path,
    progress: RunProgress,
) -> Evaluation:
    left_out, counts, marks = left_out.copy(), Counter[str](), list[Mark]()
    endings, failure = Counter[str](), ""
    async with open_solver(settings, out) as solver:
        ablations = ablations if solver.can_be_interrupted else ()
        progress.stage("Solving", len(problems) * settings.samples * (1 + len(ablations)))
        # In even lots, so that the last has problems to swap pictures with.
        lots = -(-len(problems) // _PROBLEMS_AT_ONCE)
        with replacing(out / _TRANSCRIPTS) as scratch, scratch.open("w", encoding="utf-8") as file:
            for lot in range(lots):
                own = problems[lot * len(problems) // lots : (lot + 1) * len(problems) // lots]
                tried = list(_posed(own, solver, left_out))
                await _try(tried, solver, ablations, progress)
                for each in tried:
                    rows = [_row(each, name, out) for name in (OWN, *ablations)]
                    file.writelines(json.dumps(row) + "\n" for row in rows)
                    marks.append(_mark(each, rows))
                    every = (made for own in each.attempts.values() for made in own)
                    counts["failed"] += sum(made.ending == "failed" for made in every)
                    counts["unverified"] += rows[0]["verdict"] == "unverified"
                    for made in each.attempts[OWN]:
                        endings[made.ending] += 1
                        counts["tokens"] += made.tokens
                        failure = str(made.of("error")[-1]) if made.ending == "failed" else failure
            if not marks:
                causes = "; ".join(f"{count} {cause}" for cause, count in left_out.items())
                raise InterleaveError(
                    f"there is no problem to score: {causes or 'none is held out'}"
                )
            if endings.keys() == {"failed"}:
                raise InterleaveError(f"every request failed: {failure}")
        done = Evaluation(
            model=public_name(settings.model.name),
            style=str(solver.settings.style),
            instruction=solver.settings.instruction,
            samples=settings.samples,
            problems=len(marks),
            accuracy=sum(mark.right[OWN] for mark in marks) / len(marks),
            tokens=counts["tokens"] / endings.total(),
            scores=tuple(scores(marks)),
            endings=endings,
            unverified=counts["unverified"],
            left_out=left_out,
            page=out / "index.html",
            marks=tuple(marks),
        )
        write_lines(out / "evaluation.json", [done.model_dump_json(indent=2, exclude={"page"})])
        title = "/".join(Path(settings.model.name).parts[-2:])
        write_page(done.page, title, done.scores, out / _TRANSCRIPTS)
    # A server may give the same name to new weights, whose score would then be the old one.
    if not (settings.model.is_embedded or settings.model.version or counts["failed"]):
        (out / LEDGER_FILE).unlink()
    return done


def _posed(problems: Sequence[Problem], solver: Solver, left_out: Counter[str]) -> Iterator[_Tried]:
    for problem in problems:
        try:
            yield _Tried(problem, problem.pose(solver.settings.style), {}, {})
        except RequestError as error:
            left_out[f"because {error}"] += 1


async def _try(
    tried: Sequence[_Tried], solver: Solver, ablations: Sequence[Ablation], progress: RunProgress
) -> None:
    """Until its first picture, an ablation repeats a request, which the ledger answers."""

    async def once(each: _Tried, name: str, sample: int) -> Attempt:
        tamper = _swapping(each, tried) if name == "swapped" else _TAMPERS[name]
        made = await attempt(solver, each.question, sample, tamper, name != "forbidden", each.drawn)
        progress.advance()
        return made

    async def sampled(each: _Tried, name: str) -> None:
        numbers = range(solver.settings.samples)
        each.attempts[name] = await asyncio.gather(*(once(each, name, it) for it in numbers))

    await asyncio.gather(*(sampled(each, OWN) for each in tried))
    await asyncio.gather(*(sampled(each, name) for name in ablations for each in tried))


def _blank(drawing: Drawing) -> Drawing:
    if isinstance(drawing, str):
        return ""
    return picture_of(to_png(Image.new("RGB", Image.open(BytesIO(drawing.png)).size, "white")))


_TAMPERS: dict[str, Tamper] = {"blanked": _blank} | dict.fromkeys((OWN, "forbidden"), lambda it: it)


def _swapping(own: _Tried, tried: Sequence[_Tried]) -> Tamper:
    """With the next problem that drew something else, of the same family if there is one."""
    place = next(at for at, each in enumerate(tried) if each is own)
    others = sorted(
        [*tried[place + 1 :], *tried[:place]],
        key=lambda it: it.problem.family != own.problem.family,
    )
    drawn = (each.attempts[OWN][0].of("drawing") for each in others)
    mine = own.attempts[OWN][0].of("drawing")
    theirs = cycle(next((each for each in drawn if each and each[:1] != mine[:1]), []))
    return lambda drawing: next(theirs, None) or _blank(drawing)


def _row(tried: _Tried, condition: str, out: Path) -> dict[str, Any]:
    problem, attempts = tried.problem, tried.attempts[condition]
    answers = [made.answer for made in attempts if made.answer]
    votes = Counter(map(plain, answers))
    voted = max(answers, key=lambda answer: votes[plain(answer)], default="")
    return {
        "id": problem.id,
        "family": problem.family,
        "difficulty": problem.difficulty,
        "condition": condition,
        "expected": problem.answer,
        "answer": voted,
        "verdict": judged(voted, problem.answer, problem.check),
        "attempts": [transcript(made, out) for made in attempts],
    }


def transcript(made: Attempt, out: Path) -> dict[str, Any]:
    """Its pictures are saved in `out`, and named by their paths from there."""
    events = [
        {"kind": kind, "text": content}
        if isinstance(content, str)
        else {"kind": kind, "picture": saved(content, out).relative_to(out).as_posix()}
        for kind, content in made.events
    ]
    return {"answer": made.answer, "ending": made.ending, "events": events}


def _mark(tried: _Tried, rows: Sequence[dict[str, Any]]) -> Mark:
    problem, attempts = tried.problem, tried.attempts[OWN]
    right = {row["condition"]: row["verdict"] == "equal" for row in rows}
    drew = sum(bool(made.of("call")) for made in attempts) / len(attempts)
    return Mark(problem.id, problem.family, problem.difficulty, right, drew)
