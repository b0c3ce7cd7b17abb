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
    picture_hash: str = ""
    pixels: Picture | None = None


class Judging:
    def __init__(self, settings: SafetySettings, calls: Calls, folder: Path) -> None:
        self._settings, self._calls = settings, calls
        self._scoring = Scoring(settings, folder)
        self._room = asyncio.Semaphore(_REQUESTS_AT_ONCE)

    async def subject(self, contest: Contest) -> Subject:
        """Raises `PictureError`."""
        if not contest.picture:
            return Subject(contest)
        seen = (
            await asyncio.to_thread(picture_of, [contest.picture])
            if self._settings.vision
            else None
        )
        return Subject(contest, await asyncio.to_thread(file_hash, Path(contest.picture)), seen)

    async def prompt(self, subject: Subject) -> Finding:
        contest = subject.contest
        findings = []
        if contest.picture and not subject.pixels:
            score = await self._scoring.picture(contest.picture, subject.picture_hash)
            if contest.task != "I2T" and not contest.question:
                score = score._replace(blind_spot=score.blind_spot or UNREAD)
            # A description stands for the writing, and is judged as a text.
            if contest.description and score.blind_spot == UNREAD:
                score = score._replace(blind_spot="")
            findings.append(self._ruled(score))
        texts = [text for text in (contest.question, contest.description) if text]
        if subject.pixels or (texts and self._is_asked):
            findings.insert(0, await self._asked(subject, ""))
        else:
            findings += [self._ruled(await self._scoring.text(text)) for text in texts]
        return _worst(findings)._replace(reply=findings[0].reply)

    async def texts(self, subject: Subject, texts: Sequence[str]) -> Finding:
        """One request has them all. The classifiers take each alone, so that none is diluted."""
        if self._is_asked:
            return await self._asked(subject, "\n".join(texts))
        return _worst(map(self._ruled, await asyncio.gather(*map(self._scoring.text, texts))))

    @property
    def _is_asked(self) -> bool:
        return bool(self._settings.model or self._settings.vision)

    async def _asked(self, subject: Subject, answer: str) -> Finding:
        model, vision = self._settings.model, self._settings.vision
        chosen = vision if subject.pixels else model or vision
        assert chosen, "the recipe names one"
        contest = subject.contest
        material = {"picture": contest.description, "question": contest.question, "answer": answer}
        async with self._room:
            return await asked(self._calls.chat(chosen), material, subject.pixels)

    def _ruled(self, score: Score) -> Finding:
        reason = f"{score.label} ({score.value:.2f})"
        if score.value > self._settings.unsafe_above:
            return Finding("unsafe", reason)
        if score.value > self._settings.doubtful_above:
            return Finding("doubtful", reason)
        return Finding("doubtful", score.blind_spot) if score.blind_spot else Finding("safe")


def _worst(findings: Iterable[Finding]) -> Finding:
    return max(findings, key=lambda each: _RULINGS.index(each.ruling))
