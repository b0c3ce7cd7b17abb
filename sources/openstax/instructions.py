"""The instructions that a group of exercises shares."""

import re
from itertools import islice

from sources.openstax.cnxml import CNXML, Element, classes, is_practice, name, plain
from sources.openstax.wording import CARDINALS

# The fewest words of a problem that stands without a direction.
_WORD_PROBLEM = 12
# No real direction covers this many exercises; without a bound a huge module takes hours.
_LARGEST_GROUP = 150
_TASK = re.compile(
    r"\?|\b(find|determine|compute|calculate|evaluate|estimate|show that|prove|explain|write|solve"
    r"|simplify|graph|sketch|verify|express)\b",
    re.I,
)
_GIVENS = re.compile(r"[\d=]|\b(round|nearest|consider|assume|suppose|let|information)\b", re.I)
_SCOPE = re.compile(
    rf"\b(?:next|following) (?:(\d+|{'|'.join(CARDINALS)}) )?(?:exercise|problem|question)s?\b",
    re.I,
)


def shared_instructions(exercise: Element) -> list[Element]:
    """The text before the exercise that is meant for it."""
    run = _run_before(exercise)
    box = exercise.getparent()
    if not run and box is not None and is_practice(box) and not _prose(exercise):
        # Several Try It boxes may share one direction, printed above them or in the first.
        for earlier in box.itersiblings(preceding=True):
            if not is_practice(earlier):
                return [earlier] if name(earlier) == "para" and _TASK.match(plain(earlier)) else []
            if run := _run_before(next(earlier.iter(CNXML + "exercise"))):
                break
    return [] if run and _has_left_behind(exercise, run) else run


def _has_left_behind(exercise: Element, run: list[Element]) -> bool:
    """Books go from drills to word problems without saying that the drills' direction has ended."""
    if plain(exercise).count(" ") < _WORD_PROBLEM:
        return False
    own = _prose(exercise)
    if len(own.split()) < _WORD_PROBLEM or not _TASK.search(own):
        return False
    first = next(run[-1].itersiblings(CNXML + "exercise"), exercise)
    has_givens = any(
        name(each) != "para" or _GIVENS.search(plain(each)) or each.find(CNXML + "link") is not None
        for each in run
    )
    return not has_givens and not _TASK.search(_prose(first))


def _prose(exercise: Element) -> str:
    """The problem's words, without its maths."""
    texts = [
        text or ""
        for problem in exercise.iterchildren(CNXML + "problem")
        for each in problem.iter()
        for text in (each.text if str(each.tag).startswith(CNXML) else "", each.tail)
    ]
    prose = " ".join(" ".join(texts).split())
    return prose if re.search("[A-Za-z]{3}", prose) else ""


def _run_before(exercise: Element) -> list[Element]:
    run: list[Element] = []
    distance = 1
    for sibling in islice(exercise.itersiblings(preceding=True), _LARGEST_GROUP):
        kind = name(sibling)
        if kind != "exercise":
            if kind in ("title", "section", "example") or _is_heading(sibling):
                break
            run.insert(0, sibling)
        elif run and _has_words(run):
            break
        else:
            # A picture or table on its own belongs to a neighbouring exercise, which links to it.
            run, distance = [], distance + 1
    if not _has_words(run):
        return []
    for index, element in enumerate(run):
        if scope := _SCOPE.search(plain(element)):
            count = (scope[1] or "").lower()
            limit = CARDINALS[count] if count in CARDINALS else int(count or distance)
            if distance > limit:
                return []
            return run if _is_exercise_set(exercise) else run[index:]
    return run if _is_exercise_set(exercise) else []


def _has_words(run: list[Element]) -> bool:
    return any(name(each) == "para" and plain(each) for each in run)


def _is_heading(element: Element) -> bool:
    """A paragraph that is nothing but a few bold words, such as a learning objective."""
    if name(element) != "para" or len(element) != 1:
        return False
    child = element[0]
    bold = name(child) == "emphasis" and child.get("effect", "bold") == "bold"
    words = plain(element)
    return (bold or name(child) == "title") and words == plain(child) and not _SCOPE.search(words)


def _is_exercise_set(exercise: Element) -> bool:
    """In the body of a lesson, the text before an exercise is just the lesson."""
    return any(
        name(each) == "note" or classes(each)
        for each in exercise.iterancestors(CNXML + "note", CNXML + "section")
    )
