"""A quiz is a question with lettered options: one form for training, inference and evaluation."""

from collections.abc import Iterable
from random import Random
from string import ascii_uppercase
from typing import Literal, get_args

from clot.prompts import WORDING, one_line, scene, shown_picture
from schemas.base import Frozen
from schemas.humour import Contest

Choice = Literal["2T1", "3T1", "4T1", "5T2"]
"""Of m options, take n."""
CHOICES: tuple[Choice, ...] = get_args(Choice)
Kind = Choice | Literal["ranking", "clouds", "divergence"]


class Quiz(Frozen):
    group: str
    """The prompt that it is about. Questions in one group are not independent."""
    task: str
    language: str
    kind: Kind
    text: str
    picture: str | None = None
    options: tuple[str, ...]
    gains: tuple[float, ...]
    """What each option is worth. A wrong choice is worth 0."""

    @property
    def letters(self) -> tuple[str, ...]:
        return tuple(ascii_uppercase[: len(self.options)])

    @property
    def picks(self) -> int:
        """How many letters a reply holds."""
        return {"5T2": 2, "ranking": len(self.options)}.get(self.kind, 1)

    @property
    def request(self) -> str:
        return WORDING["options"]["one" if self.picks == 1 else "several"].format(count=self.picks)

    def prompt(self, *closing: str) -> str:
        listed = map("{}. {}".format, self.letters, self.options)
        return "\n".join([self.text, WORDING["options"]["heading"], *listed, *closing])

    def response(self, random: Random) -> str:
        """Equals come in random order: else the reply would teach a liking for early letters."""
        order = sorted(range(len(self.gains)), key=lambda at: (-self.gains[at], random.random()))
        return " ".join(self.letters[at] for at in order[: self.picks])


def about(
    contest: Contest, kind: Kind, options: Iterable[tuple[str, float]], random: Random
) -> Quiz:
    """Shuffles the options, each given with its gain."""
    task = {"ranking": "ranking", "5T2": "choose_two"}.get(kind, "choose_one")
    texts, gains = shuffled(options, random)
    return Quiz(
        group=contest.id,
        task=contest.task,
        language=contest.language,
        kind=kind,
        text=f"{scene(contest)}\n{WORDING['task'][task]}",
        picture=shown_picture(contest),
        options=texts,
        gains=gains,
    )


def shuffled(
    options: Iterable[tuple[str, float]], random: Random
) -> tuple[tuple[str, ...], tuple[float, ...]]:
    pairs = list(options)
    random.shuffle(pairs)
    return tuple(one_line(text) for text, _ in pairs), tuple(gain for _, gain in pairs)
