"""A row's words, its choices and its answer, as a document spells them."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from string import ascii_uppercase
from typing import Any

from sources.table.columns import Cells
from sources.texts import Refusal, without_controls

PLACEHOLDER = re.compile(r"<image_start>\[\w+\]<image_end>|<(?:image|img)[ _]?\d*>")
_MAX_CHARACTERS = 200_000
# A dollar before a digit is money, unless the next one hugs its formula and opens no amount.
_DOLLARS = re.compile(
    r"\\\((?P<inline>(?:(?!\\\().)+?)\\\)|\\\[(?P<display>(?:(?!\\\[).)+?)\\\]"
    r"|(?P<kept>\\.|`[^`]*`|\$\$[^$]+\$\$"
    r"|(?<!\d)\$(?=\d)(?:\\.|[^$\\\n])*+(?<!\s)\$(?!\d)"
    r"|(?<!\d)\$(?!\.?\d)(?:\\.|[^$\\])++\$"
    r"|\$\d[^$\n\\^=_]*+[\\^=_][^$\n]*\$(?!\d))|\$",
    re.DOTALL,
)
_FINAL = re.compile(r"(?:^|\s)####\s*(.{1,80})\Z")
_CALCULATOR = re.compile(r"<<[^<>=]*=[^<>]*>>")
_BOXED = re.compile(r"\\boxed\s*\{")
_LETTER = re.compile(r"\(?([A-Za-z])[.):]?")
_LETTERED = re.compile(r"\(?([A-Za-z]) ?[.):] *(.+)", re.DOTALL)
_COMMAND = re.compile(r"\\[A-Za-z]{2}|[\^_] ?\{")
_DELIMITER = re.compile(r"[$`\n]|\\[(\[]|(?<![\\A-Za-z])[A-Za-z]{4}(?![^{}]*\})")
"""With a word outside braces, it is prose."""
_NO_ANSWER = "proof", "notfound"
_LONGEST_ANSWER = 300


def plain(cell: Any) -> str:
    match cell:
        case str() if len(cell) > _MAX_CHARACTERS:
            raise Refusal(f"a cell is longer than {_MAX_CHARACTERS:,} characters")
        case str():
            return without_controls(cell).replace("\xa0", " ").strip()
        case None:
            return ""
        case bool() | int() | Decimal():
            return str(cell)
        case float():
            return f"{Decimal(f'{cell:.15g}'):f}"
        case list():
            return "\n".join(map(plain, cell))
        case {"stem": inner} | {"text": inner} | {"content": inner}:
            return plain(inner)
    if hasattr(cell, "isoformat"):
        raise Refusal(f"a cell holds the date or time {cell}; format its column as text")
    raise Refusal(f"a cell holds {type(cell).__name__}, and no text")


def with_maths(text: str) -> str:
    """Maths between dollars, and a backslash before a dollar that is money."""

    def spelt(match: re.Match[str]) -> str:
        if match["inline"]:
            return f"${match['inline'].strip()}$"
        return f"$${match['display']}$$" if match["display"] else match["kept"] or "\\$"

    return _DOLLARS.sub(spelt, text) if "$" in text or "\\" in text else text


def has_only_money(solution: str) -> bool:
    """GSM8K has no LaTeX, so that its `$ 9 = $33` is two prices."""
    return "\\" not in solution and _final(solution) is not None


def as_formula(text: str) -> str:
    """Short answers and choices are often LaTeX without its dollars."""
    return f"${text}$" if _COMMAND.search(text) and not _DELIMITER.search(text) else text


def worked(solution: str, answer: str) -> tuple[str, str]:
    """The working and the short answer, whichever column holds which."""
    answer = "" if answer.lower() in _NO_ANSWER else answer
    if not solution and (_final(answer) or len(answer) > _LONGEST_ANSWER):
        solution, answer = answer, ""
    if final := _final(solution):  # GSM8K's way.
        solution = _CALCULATOR.sub("", solution[: final.start()]).strip()
        answer = answer or final[1]
    if not answer and len(boxed := set(_boxed(solution))) == 1:
        answer = f"${boxed.pop()}$"
    is_bare = solution == answer or (solution.isascii() and len(solution.split()) == 1)
    return ("", answer or solution) if is_bare else (solution, answer)


def _final(text: str) -> re.Match[str] | None:
    return _FINAL.search(text, max(text.rfind("####") - 1, 0)) if "####" in text else None


def _boxed(text: str) -> Iterable[str]:
    for opening in _BOXED.finditer(text):
        depth = 1
        for brace in re.finditer(r"\\.|[{}]", rest := text[opening.end() :][:_LONGEST_ANSWER]):
            if not (depth := depth + {"{": 1, "}": -1}.get(brace[0], 0)):
                yield rest[: brace.start()].strip()
                break


def choices_of(cell: Any) -> dict[str, str]:
    """By their letters."""
    if isinstance(cell, str):
        with suppress(ValueError, RecursionError):
            cell = json.loads(cell if '"' in cell else cell.replace("'", '"'))
    match cell:
        case None:
            return {}
        case {"label": list(labels), "text": list(texts)}:
            return {plain(k).upper(): plain(x) for k, x in zip(labels, texts, strict=False)}
        case dict():
            return {key.upper(): plain(text) for key, text in cell.items() if text is not None}
    texts = list(map(plain, cell)) if isinstance(cell, list) else re.split(r"\n| *\| ", plain(cell))
    if not 1 < len(texts) <= len(ascii_uppercase):
        raise Refusal('its choices are not a list; write ["one", "two"], or one to a line')
    lettered = [_LETTERED.fullmatch(text) for text in texts]
    if [each and each[1].upper() for each in lettered] == list(ascii_uppercase[: len(texts)]):
        texts = [each[2] for each in lettered if each]
    return dict(zip(ascii_uppercase, texts, strict=False))


def first_index(rows: Iterable[Cells]) -> int | None:
    """From what number a table counts its choices. None if its answers are no such numbers."""
    answers = []
    for row in rows:
        if row.counts_from_zero:
            return 0
        with suppress(Refusal):
            choices = choices_of(row.roles.get("choices"))
            if choices and plain(answer := row.roles.get("answer")).isdecimal():
                answers.append((answer, list(choices.values())))
    if not all(int(plain(answer)) <= len(choices) for answer, choices in answers):
        return None
    if all(plain(answer) in choices for answer, choices in answers):
        return None
    has_zero = any(int(plain(answer)) == 0 for answer, _ in answers)
    if has_zero != any(int(plain(answer)) == len(choices) for answer, choices in answers):
        return 0 if has_zero else 1
    return None


def chosen(answer: str, choices: dict[str, str], first: int | None) -> str:
    """The letter and its text, since a solver may give either."""
    letters, letter = list(choices), _LETTER.fullmatch(answer.strip("$"))
    if first is not None and answer.isdecimal():
        found = letters[int(answer) - first :][:1] if int(answer) >= first else []
    elif (
        letter
        and letter[1].upper() in choices
        and not (answer.islower() and answer in choices.values())
    ):
        found = [letter[1].upper()]
    else:
        spellings = {
            key: (x, f"({key}) {x}", f"{key}. {x}", f"{key}) {x}") for key, x in choices.items()
        }
        found = [key for key in letters if answer in spellings[key]] or [answer] * (
            answer in choices
        )
    if not found:
        raise Refusal(f"its answer {answer[:60]!r} is no choice; give the letter or the text")
    return f"({found[0]}) {as_formula(choices[found[0]])}"
