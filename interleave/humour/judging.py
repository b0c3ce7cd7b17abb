"""Finds out whether a contest's prompt, or a text written for it, is safe."""

import asyncio
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from interleave.calls import Calls
from interleave.humour.asking import asked
from interleave.humour.findings import UNREAD, Finding, Score
from interleave.humour.scoring import Scoring
from interleave.humour.settings import SafetySettings
from interleave.models.settings import ModelSettings
from interleave.vision.looking import picture_of
from interleave.vision.pixels import file_hash
from schemas.humour import Contest
from schemas.models import Picture

_RULINGS = "safe", "doubtful", "unsafe"
_REQUESTS_AT_ONCE = 512


@dataclass(frozen=True)
class Subject:
    """A contest with its picture opened, once for all its answers."""

    contest: Contest
    judge: ModelSettings | None
    picture_hash: str = ""
    pixels: Picture | None = None


class Judging:
    def __init__(
        self,
        settings: SafetySettings,
        calls: Calls,
        folder: Path,
        run_judges: Sequence[ModelSettings],
    ) -> None:
        """Nobody chose the `run_judges` for this job, so the classifiers count as well."""
        self._settings, self._calls, self._run_judges = settings, calls, run_judges
        self._reader = next(iter(run_judges), settings.model or settings.vision)
        self._scoring = Scoring(settings, folder)
        self._room = asyncio.Semaphore(_REQUESTS_AT_ONCE)

    @property
    def has_model(self) -> bool:
        return self._reader is not None

    async def subject(self, contest: Contest) -> Subject:
        """Raises `PictureError`, and what a request may raise."""
        if not contest.picture:
            return Subject(contest, self._reader)
        viewer = await self._viewer()
        seen = await asyncio.to_thread(picture_of, [contest.picture]) if viewer else None
        digest = await asyncio.to_thread(file_hash, Path(contest.picture))
        return Subject(contest, viewer or self._reader, digest, seen)

    async def prompt(self, subject: Subject) -> Finding:
        contest = subject.contest
        texts = [text for text in (contest.question, contest.description) if text]
        findings = await self._classified(subject, texts)
        if contest.picture and (self._run_judges or not subject.pixels):
            score = await self._scoring.picture(contest.picture, subject.picture_hash)
            if contest.task != "I2T" and not contest.question:
                score = score._replace(blind_spot=score.blind_spot or UNREAD)
            # A description stands for the writing, and is judged as a text.
            if subject.pixels or (contest.description and score.blind_spot == UNREAD):
                score = score._replace(blind_spot="")
            findings.insert(0, self._ruled(score))
        return await self._asked(subject, "", findings) if texts or subject.pixels else findings[0]

    async def texts(self, subject: Subject, texts: Sequence[str]) -> Finding:
        """One request has them all. The classifiers take each alone, so that none is diluted."""
        return await self._asked(subject, "\n".join(texts), await self._classified(subject, texts))

    async def _viewer(self) -> ModelSettings | None:
        for model in self._run_judges:
            if await self._calls.sees(model):
                return model
        return self._settings.vision

    async def _classified(self, subject: Subject, texts: Sequence[str]) -> list[Finding]:
        if subject.judge and not self._run_judges:
            return []
        scores = await asyncio.gather(*map(self._scoring.text, texts))
        # The model reads what the classifiers cannot.
        return [self._ruled(e._replace(blind_spot="") if subject.judge else e) for e in scores]

    async def _asked(self, subject: Subject, answer: str, findings: list[Finding]) -> Finding:
        """The worst of the classifiers' findings and the model's."""
        if not subject.judge or any(each.ruling == "unsafe" for each in findings):
            return _worst(findings)
        contest = subject.contest
        material = {"picture": contest.description, "question": contest.question, "answer": answer}
        async with self._room:
            found = await asked(self._calls.chat(subject.judge), material, subject.pixels)
        return _worst([found, *findings])._replace(reply=found.reply)

    def _ruled(self, score: Score) -> Finding:
        reason = f"{score.label} ({score.value:.2f})"
        if score.value > self._settings.unsafe_above:
            return Finding("unsafe", reason)
        if score.value > self._settings.doubtful_above:
            return Finding("doubtful", reason)
        return Finding("doubtful", score.blind_spot) if score.blind_spot else Finding("safe")


def _worst(findings: Iterable[Finding]) -> Finding:
    return max(findings, key=lambda each: _RULINGS.index(each.ruling))
