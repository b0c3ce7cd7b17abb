"""Associable instruction data: generating, filling a mask, choosing and ranking."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path
from random import Random
from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from clot.data.choices import REWRITING, Chooser, Wanted
from clot.data.distractors import Distractors
from clot.data.quiz import CHOICES, Choice, Quiz
from clot.data.rows import read_rows
from clot.data.words import nouns, phrases
from clot.example import Example
from clot.execution.context import StageContext
from clot.prompts import MASK, generation_prompt, mask_prompt, shown_picture
from schemas.base import Frozen
from schemas.humour import Contest

Lesson = Literal["generation", "mask", "ranking"] | Choice

# About four examples for each answer, as in the paper.
_MIX: dict[Lesson, float] = {"generation": 1, "mask": 0.5, "ranking": 0.5}
_MIX |= dict.fromkeys(CHOICES, 0.5)


class InstructionSettings(Frozen):
    answers: PositiveInt = Field(
        default=20,
        description="This many of a prompt's most liked answers count as true answers. "
        "Rankings draw on all of them.",
    )
    mix: dict[Lesson, Annotated[float, Field(ge=0, le=1000)]] = Field(
        default=_MIX,
        description="Examples of each kind for each true answer. A kind left out has none.",
    )
    empty_condition: float = Field(
        default=0.5, ge=0, le=1, description="The share of generation examples given no noun."
    )


class Instruction(Example):
    """A row of an instructions file. Only `prompt` and `response` are needed."""

    kind: str = ""
    contest: str = ""
    format: Literal[1] = 1


def read_instructions(file: Path, left_out: Counter[str]) -> list[Instruction]:
    """A relative picture's path starts at the file's folder."""
    return [
        row.model_copy(update={"picture": str(file.parent / row.picture)}) if row.picture else row
        for row in read_rows(file, Instruction, left_out)
    ]


def write_instructions(file: Path, rows: Sequence[Instruction], context: StageContext) -> None:
    """Pictures in the file's own folder are named from there, so that the folder can move."""
    folder = file.parent.absolute()

    def placed(row: Instruction) -> Instruction:
        if not (row.picture and Path(row.picture).is_relative_to(folder)):
            return row
        return row.model_copy(update={"picture": Path(row.picture).relative_to(folder).as_posix()})

    context.write_rows(file, map(placed, rows))


def instructions(
    contests: Sequence[Contest],
    settings: InstructionSettings,
    distractors: Distractors,
    seed: int,
    left_out: Counter[str],
) -> list[Instruction]:
    chooser = Chooser(contests, settings.answers, left_out)
    made: list[Instruction] = []
    wanted: list[Wanted] = []
    quizzes: list[Quiz] = []
    for contest in contests:
        true = [answer.text for answer in contest.answers[: settings.answers]]
        for kind, rate in settings.mix.items():
            random = Random(f"{seed} {contest.id} {kind}")
            count = int(rate * len(true) + random.random())
            # The two kinds that need a rewrite take the same answers, so each is written once.
            order = Random(f"{seed} {contest.id}") if kind in REWRITING else random
            answers = list(islice(cycle(order.sample(true, len(true))), count))
            if kind == "generation":
                made += (_generation(contest, a, settings.empty_condition, random) for a in answers)
            elif kind == "mask":
                made += _masks(contest, answers, random, left_out)
            elif kind == "ranking":
                quizzes += chooser.rankings(contest, count, random)
            else:
                wanted += (Wanted(contest, kind, answer) for answer in answers)
    quizzes += chooser.choices(wanted, distractors, seed)
    return made + [_asked(quiz) for quiz in quizzes]


def direct(contests: Sequence[Contest], settings: InstructionSettings) -> list[Instruction]:
    """The baseline's data: each true answer, with no condition and nothing to discriminate."""
    return [
        about_contest(contest, "generation", generation_prompt(contest, None), answer.text)
        for contest in contests
        for answer in contest.answers[: settings.answers]
    ]


def about_contest(contest: Contest, kind: str, prompt: str, response: str) -> Instruction:
    picture = shown_picture(contest)
    return Instruction(
        prompt=prompt, picture=picture, response=response, kind=kind, contest=contest.id
    )


def _generation(contest: Contest, answer: str, empty: float, random: Random) -> Instruction:
    found = nouns(answer, contest.language) if random.random() >= empty else []
    noun = random.choice(found) if found else None
    kind = "conditioned" if noun else "generation"
    return about_contest(contest, kind, generation_prompt(contest, noun), answer)


def _masks(
    contest: Contest, answers: Sequence[str], random: Random, left_out: Counter[str]
) -> Iterator[Instruction]:
    """They stand in for IT2T, whose own answers already fill a blank."""
    for answer in answers if contest.task != "IT2T" else ():
        if MASK in answer or not (spans := phrases(answer, contest.language)):
            left_out["mask examples with no noun or verb to hide"] += 1
            continue
        start, end = random.choice(spans)
        prompt = mask_prompt(contest, answer[:start] + MASK + answer[end:])
        yield about_contest(contest, "mask", prompt, answer[start:end])


def _asked(quiz: Quiz) -> Instruction:
    prompt = quiz.prompt(quiz.request)
    return Instruction(
        prompt=prompt,
        picture=quiz.picture,
        response=quiz.response(Random(prompt)),
        kind=quiz.kind,
        contest=quiz.group,
    )
