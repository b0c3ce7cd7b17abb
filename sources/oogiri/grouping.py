"""Gathers the scattered answers of each prompt."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, partial
from hashlib import sha256
from pathlib import Path

from schemas.game import Answer, Language, Omission, Task
from schemas.humour import plain
from schemas.language import caption_language, unspaced_language
from sources.gallery import Gallery
from sources.oogiri.locations import Terms
from sources.oogiri.rows import Row
from sources.oogiri.wording import in_commonest_script, is_translators, named_language


@dataclass
class Group:
    """The rows that answer one prompt in one language."""

    table: Path
    terms: Terms
    stated_language: str
    picture: str | None
    rows: list[Row] = field(default_factory=list)


@dataclass
class Prompt:
    """A contest while rows are still being taken out of it."""

    key: str
    """The same in every language and game."""
    name: str
    group: Group
    task: Task
    language: Language
    question: str
    picture: str | None
    description: str
    answers: list[Answer]
    omitted: list[Omission]
    is_test: bool
    fingerprint: bytes | None = None

    @property
    def needs_picture(self) -> bool:
        """Oogiri-GO draws a Japanese question in a picture, and gives the English one as text."""
        return self.task != "T2T" or not self.question

    def omit(self, cause: str, reason: str) -> None:
        if self.answers:
            self.omitted.append(Omission(cause=cause, reason=reason, rows=len(self.answers)))
        self.answers = []


def add_rows(
    groups: dict[object, Group], rows: Iterable[Row], table: Path, terms: Terms, gallery: Gallery
) -> None:
    of_file = named_language(table.stem) if len(table.stem) == 2 else None
    find = cache(partial(gallery.find, table=table))
    for row in rows:
        named = row.picture or row.contest
        picture = find(named) if named else None
        language = named_language(row.language) or row.language or of_file or ""
        # Each row of Oogiri-GO has its own translation of the question in its picture.
        asked = "" if row.task == "T2T" and row.picture else plain(row.question)
        # Tables in two folders may each have a `1.jpg` of their own.
        key = language, row.task, row.contest, row.picture, picture, asked, terms
        if key not in groups:
            groups[key] = Group(table, terms, language, picture)
        groups[key].rows.append(row)


def prompt_of(group: Group, test_share: float) -> Prompt:
    first = group.rows[0]
    questions = [row.question for row in group.rows if row.question]
    question = _commonest(each for each in questions if not is_translators(each))
    named, picture = first.picture or first.contest, group.picture
    shows = bool(first.picture or picture or not questions)
    key = named if shows else plain(question or questions[0])
    language = _language(group, question)
    answers, omitted = _ranked(group.rows, language)
    prompt = Prompt(
        key=key,
        name=named if re.fullmatch(r"[\w.-]{1,24}", named) else digest(key).hex()[:16],
        group=group,
        task=first.task or ("T2T" if not shows else "IT2T" if questions else "I2T"),
        language=language or "en",
        question=question,
        picture=picture,
        description=_commonest(row.description for row in group.rows if row.description),
        answers=answers,
        omitted=omitted,
        is_test=is_test(key, test_share),
    )
    if not language:
        prompt.omit("language", "it is not in English, Chinese or Japanese")
    if questions and not question:
        prompt.omit("translator", f"its question is a translator's reply: {questions[0][:80]}")
    if prompt.needs_picture and not picture:
        prompt.omit("no-picture", f"no picture {named[:40]!r} is in the folder or its images.zip")
    return prompt


def is_test(key: str, share: float) -> bool:
    # The salt keeps this apart from the shards' validation split.
    return int.from_bytes(digest(f"test {key}")[:8]) < share * 2**64


def digest(text: str) -> bytes:
    return sha256(text.encode()).digest()


def _language(group: Group, question: str) -> Language | None:
    if group.stated_language:
        return named_language(group.stated_language)
    texts = in_commonest_script([question, *(row.answer[:60] for row in group.rows)])
    written = " ".join(texts[:50])
    too_short_to_tell = written.isascii() and len(written) < 40
    return "en" if too_short_to_tell else caption_language(written)


def _ranked(rows: list[Row], language: Language | None) -> tuple[list[Answer], list[Omission]]:
    """Of equal answers the most liked stays. Ties keep the order of the file."""
    answers: dict[str, Answer] = {}
    omitted = []
    for row in sorted(rows, key=lambda row: (row.likes is None, -(row.likes or 0))):
        if is_translators(row.answer):
            reason = f"the answer is a translator's reply: {row.answer[:80]}"
            omitted.append(Omission(cause="translator", reason=reason))
        elif language == "en" and unspaced_language(row.answer):
            reason = f"the prompt is in English, and this answer is not: {row.answer[:80]}"
            omitted.append(Omission(cause="language", reason=reason))
        elif (same := plain(row.answer)) in answers:
            reason = f"the prompt has this answer already: {row.answer[:80]}"
            omitted.append(Omission(cause="repeat", reason=reason))
        else:
            answers[same] = Answer(text=row.answer, likes=row.likes)
    return list(answers.values()), omitted


def _commonest(texts: Iterable[str]) -> str:
    return next((text for text, _ in Counter(texts).most_common(1)), "")
