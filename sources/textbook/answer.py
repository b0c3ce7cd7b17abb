"""Picks the final answer out of a solution, word for word. No answer is better than a wrong one."""

import re
from collections.abc import Sequence
from itertools import filterfalse, islice

from sources.textbook.phrase import Phrase
from sources.textbook.piece import MATHS, OPEN, Piece, finish
from sources.textbook.wording import numbers

_SENTENCE_END = re.compile(rf"[.?!](?<!Step \d\.)[)”]? (?=[A-Z{OPEN}(])")
_NO_ANSWER = Phrase(
    r"\b(answers?|responses?|solutions?|graphs?)\b.{0,30}\b(will|may|can|might) (vary|differ)"
    r"|^(answers? var(y|ies)|(this is a )?proof|see (the )?\w+)\W*$",
    cues="var differ proof see",
)
_ASKS_FOR_PICTURE = Phrase(
    r"(?:^|[.,:)] |and |then )(graph|sketch|draw|plot|shade)\b", cues="graph sketch draw plot shade"
)
_ASKS_FOR_CHECK = Phrase(
    r"\b(verify|whether|determine if|show that|prove)\b", cues="verify whether determine show prove"
)
_CHECK = Phrase(
    r"^(Step \w+\.? (is to )?|\d\. |- )?(Now,? |Finally,? |Let’s |We (can |should |must )?)?"
    r"(check|verify)\b|\b(to (check|verify)|check (the|this|our|your|by|it))\b|“Check",
    cues="check verify",
)
_AFTER_CHECK = re.compile(
    r"^(\([a-z]\)|Step \d|Answer\b|Write a (complete )?sentence)"
    r"|\b[Tt]he (only )?(solutions?|answer|ordered pair)( set| to the \w+)? (is|are)\b(?! correct)"
)
_CHECKED = Phrase(
    r"✓|\\checkmark|\\(overset|stackrel)\{(\\text\{)?\?|might equal|\bchecks\b|check ?mark",
    cues="check ✓ ? might",
)
_OPENS_REMARK = re.compile(
    r"\(|(Note|Notice|Recall|Remember|See|Observe|Compare|Be sure|Keep in mind|Try)\b"
    r"|(This is the|This (agrees|makes sense)|For the (first|second) \w+, use)\b"
)
_REMARK = re.compile(
    r"\b(?:[Yy]our?\b|leave the check|be careful|calculator\b|[Ww]e (?:can|could) also\b)"
)
_PART_LABEL = re.compile(r"^\(\w\) ")
_ONLY_MARKERS = re.compile(r"((\([a-z]\)|[a-h]\.)\s*)+")
_SEE_PICTURE = re.compile(r"The solution is the [\w -]*region\.?")
_POINTER = re.compile(r"(?<!\()\b(Figure|Table) \d")
_RESULT = re.compile(r"[=≈]|\\approx")
_BARE_INSTRUCTION = re.compile(
    r"(Solve|Substitute|Simplify|Multiply|Divide|Add|Subtract|Write|Find|Use|Factor|Graph|Plot)\b"
    rf"(?!.*(:|\b(get|is|are|equals?)\b|\bto [\d{OPEN}]))"
)
_CONCLUSION = re.compile(r"(Thus|Therefore|So|Hence|Consequently|We conclude|Yes|No)\b")
# How many closing sentences without a result are passed over in search of one.
_LOOK_BACK = 3
# A short closing sentence needs no number to be an answer, as in `The series diverges.`
_VERDICT = re.compile(r"(?!We |Let|Now ).{1,80}")


def whole_answer(pieces: Sequence[Piece]) -> str | None:
    """All that the book prints in answer to an exercise, a line for each block."""
    work = [each for each in pieces if each.part == "solution"]
    answer = "\n".join(finish(each) for each in work if each.kind != "figure")
    if _NO_ANSWER.search(answer):
        return None
    if any(each.kind == "figure" for each in work):
        lines = answer.split("\n")
        answer = "\n".join(line for line in lines if not _ONLY_MARKERS.fullmatch(line))
        if _SEE_PICTURE.fullmatch(answer):
            return None
    return answer if answer and not _ONLY_MARKERS.fullmatch(answer) else None


def final_answer(pieces: Sequence[Piece]) -> str | None:
    work = [each for each in pieces if each.part == "solution"]
    written = [each for each in work if each.kind != "figure"]
    if not written or _NO_ANSWER.search(written[0].text):
        return None
    problem = " ".join(each.text for each in pieces if each.part == "problem")
    pictured = any(each.kind == "figure" or each.transcribed for each in work)
    if pictured and _ASKS_FOR_PICTURE.search(problem):
        return None
    statements = _statements(written)
    if not _ASKS_FOR_CHECK.search(problem):
        statements = _without_checks(statements)
    closing = list(islice(filterfalse(_is_remark, reversed(statements)), _LOOK_BACK + 1))
    for statement in closing:
        if statement.kind in ("table", "code") or _BARE_INSTRUCTION.match(statement.text):
            return None
        if _has_value(statement.text) or _CONCLUSION.match(statement.text):
            return finish(statement)
        if statement.transcribed:
            return None
    return finish(closing[0]) if closing and _VERDICT.fullmatch(closing[0].text) else None


def _has_value(text: str) -> bool:
    """A lone symbol within a sentence only names something, and so may the word `one`."""
    if MATHS.fullmatch(text.rstrip(".")):
        return True
    has_maths = any(len(latex) > 1 for latex in MATHS.findall(text))
    return has_maths or bool(numbers(re.sub(r"\bones?\b", "", text)))


def _statements(pieces: list[Piece]) -> list[Piece]:
    """Sentences, and whole formulas and tables."""
    statements = []
    for piece in pieces:
        if piece.kind not in ("text", "list"):
            statements += [piece] if piece.kind != "heading" else []
            continue
        masked = MATHS.sub(lambda match: OPEN * len(match[0]), piece.text)
        starts = [0, *(match.end() for match in _SENTENCE_END.finditer(masked))]
        for start, end in zip(starts, [*starts[1:], None], strict=True):
            text = piece.text[start:end].strip()
            statements.append(Piece("text", text, transcribed=piece.transcribed))
    return statements


def _without_checks(statements: list[Piece]) -> list[Piece]:
    """A check comes after the answer, and ends in something like `7 = 7`."""
    kept = []
    checking = False
    for index, statement in enumerate(statements):
        # Early on, `check that the function is continuous` is a step like any other.
        if index * 4 >= len(statements) and _CHECK.search(statement.text):
            checking = True
        elif checking and _AFTER_CHECK.search(statement.text):
            checking = False
        if not checking and not _CHECKED.search(statement.text):
            kept.append(statement)
    return kept


def _is_remark(statement: Piece) -> bool:
    text = _PART_LABEL.sub("", statement.text)
    return statement.kind == "text" and bool(
        text.endswith("?")
        or _OPENS_REMARK.match(text)
        or _REMARK.search(text)
        or (_POINTER.search(text) and not _RESULT.search(text))
    )
