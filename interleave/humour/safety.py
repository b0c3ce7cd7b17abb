"""Screens jokes and their pictures. A doubtful one stays out until people vote it safe."""

import asyncio
import json
from collections.abc import Awaitable, Sequence
from functools import cached_property
from hashlib import sha256
from pathlib import Path

from gates.verdicts import Fault, verdict
from interleave.calls import Calls
from interleave.humour.findings import LABELS, Finding
from interleave.humour.judging import Judging, Subject
from interleave.humour.settings import SafetySettings
from interleave.models.settings import ModelSettings
from interleave.vision import PictureError
from schemas.ballot import Ballot, Option, ballots_file, read_votes
from schemas.document import Document
from schemas.errors import PostponedError, RequestError
from schemas.files import write_lines
from schemas.game import Answer, Omission
from schemas.humour import Screen, contest_of, with_game
from schemas.models import Reply
from schemas.outcome import Outcome

BALLOT = "safety"
_QUESTION = f"Is this free of {', '.join(LABELS[:-1])} and {LABELS[-1]}, even as a metaphor?"
_OPTIONS = Option(key="safe", text="Safe"), Option(key="unsafe", text="Unsafe")
_ANSWERS_TRIED = 3


class Safety:
    def __init__(
        self, settings: SafetySettings, calls: Calls, folder: Path, *models: ModelSettings | None
    ) -> None:
        """`models` are the run's own, the writer first. Loads nothing until a joke comes."""
        self._enabled, self._folder = settings.enabled, folder
        self._judging = Judging(settings, calls, folder, settings.run_judges(*models))
        self._ballots: dict[str, Ballot] = {}

    async def screen(self, document: Document, replies: list[Reply]) -> Document | Outcome:
        """Before the writer. Any document but a joke passes unchanged.

        A joke keeps one answer: the first of its three most liked that is safe.
        """
        if not (game := document.game):
            return document
        best = await self._best(document, replies) if self._enabled else game.answers[0]
        if isinstance(best, Fault):
            return _stopped(Outcome.of(document), best)
        return with_game(document, game.model_copy(update={"answers": (best,)}))

    async def screen_chain(self, outcome: Outcome) -> Outcome:
        """After the gates: all that models wrote into a joke's chain, as one case."""
        document, chain = outcome.document, outcome.chain
        if outcome.status != "accepted" or not (
            self._enabled and chain and document and document.game
        ):
            return outcome
        written = [each.text for each in chain.steps if each.author == "model"]
        replies: list[Reply] = []
        try:
            subject = await self._judging.subject(contest_of(document))
        except PictureError as error:
            return _stopped(outcome, Fault("bad-picture", str(error)))
        fault = await self._fault(subject, written, replies, "Model-written")
        outcome = outcome.charged(replies)
        return _stopped(outcome, fault) if fault else outcome

    async def sift(self, document: Document) -> Document:
        """Omits every answer that is not known to be safe."""
        if not (game := document.game) or not game.answers or not self._enabled:
            return document
        try:
            subject = await self._judging.subject(contest_of(document))
        except PictureError as error:
            return with_game(document, game.without_answers("bad-picture", str(error)))
        except (RequestError, PostponedError) as error:
            return with_game(document, game.without_answers("unscreened", str(error)))
        whole = await _counted(self._fault(subject, [], []))
        # Under a doubtful prompt the answers are judged too, so that one round of votes will do.
        if not whole or whole.code == "doubtful":
            judged = (_counted(self._fault(subject, [each.text], [])) for each in game.answers)
            pairs = list(zip(game.answers, await asyncio.gather(*judged), strict=True))
            omitted = (
                Omission(cause=fault.code, reason=fault.reason) for _, fault in pairs if fault
            )
            kept = tuple(answer for answer, fault in pairs if not fault)
            game = game.model_copy(update={"answers": kept, "omitted": (*game.omitted, *omitted)})
        return with_game(document, game.without_answers(*whole) if whole else game)

    @property
    def screened_by(self) -> Screen:
        if not self._enabled:
            return "nobody"
        return "model" if self._judging.has_model else "classifiers"

    @property
    def open_ballots(self) -> int:
        return sum(not self._votes.get(name) for name in self._ballots)

    def write_ballots(self) -> None:
        """At the end of a run: puts the doubtful cases up for review."""
        if self._ballots or ballots_file(self._folder, BALLOT).exists():
            ballots = (self._ballots[name].model_dump_json() for name in sorted(self._ballots))
            write_lines(ballots_file(self._folder, BALLOT), ballots)

    async def _best(self, document: Document, replies: list[Reply]) -> Answer | Fault:
        try:
            subject = await self._judging.subject(contest_of(document))
        except PictureError as error:
            return Fault("bad-picture", str(error))
        if fault := await self._fault(subject, [], replies):
            return fault
        faults = []
        for answer in subject.contest.answers[:_ANSWERS_TRIED]:
            if not (fault := await self._fault(subject, [answer.text], replies)):
                return answer
            faults.append(fault)
        return next((each for each in faults if each.code == "doubtful"), faults[0])

    async def _fault(
        self, subject: Subject, texts: Sequence[str], replies: list[Reply], label: str = "Answer"
    ) -> Fault | None:
        """Of the texts, or with none, of the prompt. `label` names them on the ballot."""
        judge = self._judging
        finding = await (judge.texts(subject, texts) if texts else judge.prompt(subject))
        replies += [finding.reply] if finding.reply else []
        ballot = _ballot(subject, label, judged := "\n".join(texts))
        # A vote outranks the judge, also one that has changed since. Any "unsafe" settles it.
        votes = set(self._votes.get(ballot.id, {}).values())
        if finding.ruling == "doubtful" or votes:
            self._ballots[ballot.id] = ballot
        if votes:
            finding = Finding("safe") if votes == {"safe"} else Finding("unsafe", "voted unsafe")
        if finding.ruling == "safe":
            return None
        return Fault(finding.ruling, f"{finding.reason}: {judged[:80] or 'the prompt'}")

    @cached_property
    def _votes(self) -> dict[str, dict[str, str]]:
        return read_votes(self._folder, BALLOT)


def _stopped(outcome: Outcome, fault: Fault) -> Outcome:
    return outcome.ended_by(
        verdict("safety", fault), "skipped" if fault.code == "doubtful" else "rejected"
    )


def _ballot(subject: Subject, label: str, judged: str) -> Ballot:
    contest = subject.contest
    shown = {"Description": contest.description, "Question": contest.question, label: judged}
    text = "\n".join(f"{name}: {words}" for name, words in shown.items() if words)
    digest = sha256(json.dumps([subject.picture_hash, text]).encode()).hexdigest()[:24]
    # Sorted by id, the prompts come first, and a contest's answers stay together.
    name = f"1-{contest.section[-8:]}-{digest}" if judged else f"0-{digest}"
    return Ballot(id=name, question=_QUESTION, text=text, picture=contest.picture, options=_OPTIONS)


async def _counted(judged: Awaitable[Fault | None]) -> Fault | None:
    """A request that fails or must wait costs its own case, and the next run asks again."""
    try:
        return await judged
    except (RequestError, PostponedError) as error:
        return Fault("unscreened", str(error))
