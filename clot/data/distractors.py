"""The two wrong options that models write: a literal answer, and a true answer reworded."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from pydantic import Field, PositiveInt

from clot.execution.context import StageContext
from clot.execution.recorded import Job, RecordedModel
from clot.prompts import WORDING, language_name, one_line, shown_picture
from schemas.base import Frozen
from schemas.humour import Contest, plain

_TEMPERATURES = 0.8, 1.0, 1.2
_SENTENCE = re.compile(r".{12,}?(?:[.!?](?=\s)|[。！？])")


class DistractorSettings(Frozen):
    describer: str | None = Field(
        default=None,
        description="The model that describes pictures and answers questions plainly. "
        "Unset: the model to start from. A contest's own description comes first.",
    )
    rewriter: str | None = Field(
        default=None, description="The model that rewords true answers. Unset: the describer."
    )
    max_tokens: PositiveInt = Field(default=48, description="The longest distractor, in tokens.")


class Distractors:
    """What cannot be written is absent from the results."""

    def __init__(
        self,
        start: str,
        settings: DistractorSettings,
        context: StageContext,
        left_out: Counter[str],
        barred: Collection[str] = (),
    ) -> None:
        """`barred` holds texts, by `plain`, that no distractor may be."""
        self._describer = settings.describer or start
        self._rewriter = settings.rewriter or self._describer
        self._max_tokens, self._barred = settings.max_tokens, barred
        self._context, self._left_out = context, left_out

    def literal(self, contests: Iterable[Contest]) -> dict[str, str]:
        """By the contest's id."""
        by_id = {contest.id: contest for contest in contests}
        given = {
            name: contest.description
            for name, contest in by_id.items()
            if contest.description and shown_picture(contest)
        }
        jobs = {name: _literal_job(each) for name, each in by_id.items() if name not in given}
        recorded = RecordedModel(self._describer, self._context, self._left_out)
        replies = recorded.write(list(jobs.values()), "Describing", self._max_tokens, 0, 0)
        written = {name: reply[0] for name, reply in zip(jobs, replies, strict=True) if reply}
        lines = {name: _first_sentence(text) for name, text in (given | written).items()}
        return {name: line for name, line in lines.items() if self._allowed(line)}

    def rewritten(self, answers: Iterable[tuple[Contest, str]]) -> dict[tuple[str, str], str]:
        """By language and answer. A rewrite that changes nothing is tried again, hotter."""
        wording = WORDING["distractors"]["rewrite"]
        waiting: dict[tuple[str, str], Job] = {
            (contest.language, answer): Job(
                None, (wording.format(language=language_name(contest), answer=answer),)
            )
            for contest, answer in answers
        }
        recorded = RecordedModel(self._rewriter, self._context, self._left_out)
        found = {}
        for seed, temperature in enumerate(_TEMPERATURES):
            jobs = list(waiting.values())
            replies = recorded.write(jobs, "Rewriting", self._max_tokens, temperature, seed)
            for key, reply in zip(list(waiting), replies, strict=True):
                line = first_line(reply[0]) if reply else ""
                if self._allowed(line) and plain(key[1]) not in plain(line):
                    found[key] = line
                if key in found or not reply:
                    del waiting[key]
        return found

    def _allowed(self, line: str) -> bool:
        return bool(line) and plain(line) not in self._barred


def first_line(reply: str) -> str:
    """Without a preamble that ends in a colon, or quotes around the whole: both give it away."""
    lines = (one_line(line) for line in reply.splitlines())
    line = next((each for each in lines if each and not each.endswith((":", "："))), "")
    return re.sub(r'^["“「]([^"“”「」]*)["”」]$', r"\1", line.removeprefix("Line:").strip())


def _first_sentence(text: str) -> str:
    line = first_line(text)
    return sentence[0] if (sentence := _SENTENCE.match(line)) else line


def _literal_job(contest: Contest) -> Job:
    picture = shown_picture(contest)
    wording = WORDING["distractors"]["describe" if picture else "answer_plainly"]
    prompt = wording.format(language=language_name(contest), question=one_line(contest.question))
    return Job(picture, (prompt,))
