"""The pool of nouns that weak conditions are drawn from, and its files: one noun a line."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from clot.data.words import nouns
from schemas.errors import InterleaveError
from schemas.humour import Contest, Language

NOUNS_FOLDER = "nouns"

Pool = dict[Language, list[str]]


def noun_pool(training: Iterable[Contest], answers: int) -> Pool:
    """Each noun once, so that a rare one is as likely as a common one."""
    found: dict[Language, dict[str, str]] = {language: {} for language in get_args(Language)}
    for contest in training:
        for answer in contest.answers[:answers]:
            for noun in nouns(answer.text, contest.language):
                spelt = found[contest.language].setdefault(noun.casefold(), noun)
                found[contest.language][noun.casefold()] = max(spelt, noun)
    return {language: sorted(each.values()) for language, each in found.items()}


def read_pool(folder: Path) -> Pool:
    pool: Pool = {}
    for language in get_args(Language):
        if (file := pool_file(folder, language)).is_file():
            try:
                lines = file.read_text(encoding="utf-8-sig").splitlines()
            except UnicodeDecodeError:
                raise InterleaveError(f"{file}: not UTF-8 text; save it as UTF-8") from None
            pool[language] = list(dict.fromkeys(filter(None, map(str.strip, lines))))
    if not any(pool.values()):
        raise InterleaveError(f"{folder} holds no en.txt, zh.txt or ja.txt with nouns")
    return pool


def pool_file(folder: Path, language: Language) -> Path:
    return folder / f"{language}.txt"
