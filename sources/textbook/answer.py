"""Picks the final answer out of a solution, word for word. No answer is better than a wrong one."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, islice

from sources.textbook.phrase import Phrase
from sources.textbook.piece import CLOSE, MATHS, OPEN, Piece, finish
from sources.textbook.statements import (
    CONCLUSION,
    Statement,
    statements,
    without_checks,
    without_remarks,
)

_NO_ANSWER = Phrase(
    r"\b(answers?|responses?|solutions?|graphs?)\b.{0,30}\b(will|may|can|might) (vary|differ)"
    r"|^(answers? var(y|ies)|(this is a )?proof|see (the )?\w+)\W*$",
    cues="var differ proof see",
)
_ASKS_FOR_PICTURE = Phrase(
    r"(?:^|\n|[.,:)] |and |then )(graph|sketch|draw|plot|shade)\b|\blocate\b.*\bnumber line"
    r"|\b(?:make|construct|create) (?:\w+ ){0,3}(?:graph|histogram|plot|chart|diagram)s?\b",
    cues="graph sketch draw plot shade gram chart locate",
)
_ASKS_FOR_CHECK = Phrase(
    r"\b(verify|whether|determine if|show that|prove)\b", cues="verify whether determine show prove"
)
_ONLY_MARKERS = re.compile(r"((\([a-z]\)|[a-h]\.)\s*)+")
_SEE_PICTURE = re.compile(r"The solution is the [\w -]*region\.?")
_BARE_INSTRUCTION = re.compile(
    r"(\(\w\) )?(Solve|Substitute|Simplify|Multiply|Divide|Add|Subtract|Write|Find|Use|Factor"
    r"|Graph|Plot)\b"
    rf"(?!.*(:|=|\b(get|is|are|equals?)\b|\bto [\d{OPEN}]))"
)
_PART = re.compile(r"\(([a-h])\)(?!\w)|(?:^|(?<=\n))([a-h1-9])\.(?!\S)")
_LEAD_IN = re.compile(r"(?:Step \d\. )?(?:Simplify|Answer the question)[.:] (?=\S)")
# It ends the sentence that a displayed result began.
_AFTERWORD = re.compile(r"(?:which|where|that is|or|for|as|with|since|because|when|if)\b")
_STATES_VALUE = re.compile(
    rf"{OPEN}[^{CLOSE}]{{2}}|^{OPEN}.{CLOSE}\.?$|(?<!Step |able )(?<!Figure )\b\d"
)
_CONCLUDES = re.compile(
    r"^(?:Since|Because) .*, (?!we )|\b(?:so|therefore|thus|hence),? (?:th[ei]|it)|(?:con|di)verges"
    r"|^The (?:solutions?|answer|domain|range)(?: set)? (?:is|are)\b|\bis (?:un|not )?defined"
)
# How many sentences before the last may hold the result that it only remarks on.
_LOOK_BACK = 3
# A short closing sentence needs no number to be an answer, as in `The series diverges.`
_VERDICT = re.compile(r"(?!We |Let|Now ).{1,80}")
_LONGEST_VERDICT = 160
_ASKED = re.compile(
    r"(?:^|(?<=[.?:,] )|(?<=\n)|(?<=[Tt]hen )|(?<=and ))"
    r"(?:[Ff]ind|[Dd]etermine|[Cc]alculate|[Ii]dentify|[Ll]ist|[Ss]tate|[Ww]hat|[Hh]ow)\b"
    r"(?:(?!and (?:find|determine|what|how))[^.?\n])*"
)
# "Find the mass and the weight", but not "find the angle between A and B".
_SEVERAL = re.compile(r"(?:(?!\b(?:of|between|by|for|with|if|when|from|through|at|to)\b).)* and ")
_JOINS = re.compile(r"\b(?:and|or|while|but)\b")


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
    """The statement that each part of the solution ends in, a line for each."""
    work = [each for each in pieces if each.part == "solution"]
    written = [each for each in work if each.kind != "figure"]
    if not written or _NO_ANSWER.search(written[0].text):
        return None
    problem = "\n".join(each.text for each in pieces if each.part == "problem")
    pictured = any(each.kind == "figure" for each in work)
    if pictured and _ASKS_FOR_PICTURE.search(problem):
        return None
    asks_for_check = _ASKS_FOR_CHECK.search(problem)
    lines = []
    parts = _parts(pieces, {match[1] or match[2] for match in _PART.finditer(problem)})
    for part in parts:
        result = _result(without_checks(part))
        if asks_for_check and not (result and _concludes(result.text)):
            result = _result(part)
        if result is None or (len(parts) == 1 and _is_partial(result.text, problem)):
            return None
        lead_in = _LEAD_IN.match(result.text)
        lines.append(
            finish(replace(result.piece, text=result.text[lead_in.end() if lead_in else 0 :]))
        )
    return "\n".join(lines) or None


def _parts(pieces: Sequence[Piece], labels: set[str]) -> list[list[Statement]]:
    """Each labelled part of the solution, or each solution to a problem that comes in turns."""
    turns: list[list[Statement]] = []
    for part, run in groupby(pieces, lambda piece: piece.part):
        if part == "solution":
            turns = turns or [[]]
            turns[-1] += statements(each for each in run if each.kind != "figure" or each.is_inline)
        elif part == "problem" and turns and turns[-1]:
            turns.append([])
    turns = [turn for turn in turns if turn]
    if len(turns) != 1 or len(labels) < 2:
        return turns
    labelled: dict[str, list[Statement]] = {}
    current: list[Statement] = []
    for statement in turns[0]:
        if label := _PART.match(statement.text):
            # A strategy may go through the labels before the working does.
            current = labelled.setdefault(label[1] or label[2], [])
        current.append(statement)
    # Other labels than the problem's mark steps.
    return list(labelled.values()) if len(labelled) > 1 and labelled.keys() <= labels else turns


def _result(part: list[Statement]) -> Statement | None:
    closing = list(islice(without_remarks(part), _LOOK_BACK + 1))
    if not closing:  # `Notice that` may open a solution that is one paragraph long.
        closing = [each for each in part[-1:] if _STATES_VALUE.search(each.text)]
    if (
        len(closing) > 1
        and closing[1].piece.kind == "formula"
        and _AFTERWORD.match(closing[0].text)
        and "conclude" not in closing[0].text
    ):
        del closing[0]
    if not closing:
        return None
    text, piece = closing[0]
    # Working that ends in a picture may have its result there.
    if piece.kind in ("table", "code", "figure") or _BARE_INSTRUCTION.match(text):
        return None
    if _STATES_VALUE.search(text):
        return closing[0]
    if len(text) > _LONGEST_VERDICT:
        return None
    # After a value, a sentence without one may be the verdict or only a remark.
    is_alone = not any(_STATES_VALUE.search(each.text) for each in closing[1:])
    return closing[0] if _concludes(text) or (is_alone and _VERDICT.fullmatch(text)) else None


def _is_partial(result: str, problem: str) -> bool:
    """Whether several things are asked for, and the result holds one."""
    asked = _ASKED.findall(MATHS.sub("#", problem))
    asks_several = len(asked) > 1 or any(map(_SEVERAL.match, asked))
    return asks_several and not _JOINS.search(result)


def _concludes(text: str) -> bool:
    return bool(CONCLUSION.match(text) or _CONCLUDES.search(text))
