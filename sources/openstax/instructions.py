"""The instructions that a group of exercises shares."""

import re
from collections.abc import Iterator

from sources.openstax.cnxml import (
    CNXML,
    MATHML,
    Element,
    classes,
    is_practice,
    name_of,
    plain,
    single_spaced,
)
from sources.openstax.repository import Module
from sources.textbook.wording import CARDINALS, numbers, terms

# The fewest words of a problem that stands without a direction.
_WORD_PROBLEM = 8
# No real direction covers this many exercises; without a bound a huge module takes hours.
_LARGEST_GROUP = 150
_TASK = re.compile(
    r"\?|\b(find|determine|compute|calculate|evaluate|estimate|show that|prove|explain|write|solve"
    r"|simplify|graph|sketch|verify|express)\b",
    re.I,
)
_OWN_TASK = re.compile(_TASK.pattern.replace("|graph|", "|(?<!the )graph|"), re.I)
_HAPPENS = re.compile(r"\b(is|are) \w+(ed|wn)\b")
_GIVENS = re.compile(r"[\d=]|\b(consider|assume|suppose|let|information|scenario)\b", re.I)
_DATA = [CNXML + tag for tag in ("link", "table", "figure", "media", "equation")]
_SCENARIO = re.compile(r"\b(scenario|use the (graph|table|data))\b", re.I)
_STORY = re.compile(r"(An?|Two|In \d{4},) ")
_NUMBERED_SCOPE = re.compile(
    r"\b(?:[Ee]xercises|[Pp]roblems) (\d+) ?(?:and|through|to|[–—-]) ?(\d+),"
)
_SCOPE = re.compile(
    rf"\b(?:next|following) (?:(\d+|{'|'.join(CARDINALS)}) )?(?:exercise|problem|question)s?\b",
    re.I,
)


def shared_instructions(exercise: Element, module: Module) -> list[Element]:
    """The text before the exercise that is meant for it."""
    run = _run_before(exercise, module)
    box = exercise.getparent()
    if not run and box is not None and is_practice(box) and not _prose(exercise):
        # Several Try It boxes may share one direction, printed above them or in the first.
        for earlier in box.itersiblings(preceding=True):
            if not is_practice(earlier):
                return (
                    [earlier] if name_of(earlier) == "para" and _TASK.match(plain(earlier)) else []
                )
            if run := _run_before(next(earlier.iter(CNXML + "exercise")), module):
                break
    return [] if run and _has_left_behind(exercise, run) else run


def _has_left_behind(exercise: Element, run: list[Element]) -> bool:
    """Books go from drills to word problems without saying that the drills' direction has ended."""
    if plain(exercise).count(" ") < _WORD_PROBLEM:
        return False
    own = _prose(exercise)
    if own.count(" ") < _WORD_PROBLEM or not _OWN_TASK.search(own):
        return False
    direction = " ".join(plain(each) for each in run if name_of(each) == "para")
    has_data = any(next(each.iter(*_DATA), None) is not None for each in run)
    if has_data or _GIVENS.search(direction):
        return _tells_another_story(own, direction)
    # `Two dice are rolled` sets no task, so it is a given; a story may still need `Round`.
    has_maths = next(exercise.iter(MATHML + "math"), None) is not None
    is_given = _HAPPENS.search(direction) and not _TASK.search(direction)
    if is_given or ("Round" in direction and not has_maths):
        return False
    first = next(run[-1].itersiblings(CNXML + "exercise"), exercise)
    return not _TASK.search(_prose(first))


def _tells_another_story(own: str, direction: str) -> bool:
    """The exercise opens with givens of its own, about something else than the shared ones."""
    opening = own.partition(". ")[0]
    if not _SCENARIO.search(direction) or not _STORY.match(opening) or _TASK.search(opening):
        return False
    shared = {each for each in terms(own) & terms(direction) if isinstance(each, str)}
    return len(numbers(own)) > 1 and len(shared) < 2 and len(terms(direction)) > 8


def _prose(exercise: Element) -> str:
    """The problem's words, without its maths."""
    texts = [
        text for problem in exercise.iterchildren(CNXML + "problem") for text in _texts(problem)
    ]
    prose = single_spaced(" ".join(texts))
    return prose if re.search("[A-Za-z]{3}", prose) else ""


def _texts(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if name_of(child) != "math":
            yield from _texts(child)
        yield child.tail or ""


def _run_before(exercise: Element, module: Module) -> list[Element]:
    if exercise not in module.instructions and (parent := exercise.getparent()) is not None:
        module.instructions.update(_runs(parent))
    return module.instructions.get(exercise, [])


def _runs(parent: Element) -> Iterator[tuple[Element, list[Element]]]:
    """Each exercise among the children, with the run of text that covers it."""
    run: list[Element] = []
    between: list[Element] = []
    reach = 0
    for child in parent:
        kind = name_of(child)
        if kind == "exercise":
            # A picture or table on its own belongs to a neighbouring exercise, which links to it.
            if between and _has_words(between):
                run, reach = _scoped(between[-_LARGEST_GROUP:], child)
            yield child, run if reach > 0 else []
            between, reach = [], reach - 1
        elif kind in ("title", "section", "example") or _is_heading(child):
            between, reach = [], 0
        else:
            between.append(child)


def _scoped(run: list[Element], first: Element) -> tuple[list[Element], int]:
    """What of the text before an exercise is instructions, and how many exercises they cover."""
    reach = _LARGEST_GROUP
    for index, element in enumerate(run):
        words = plain(element)
        if span := _NUMBERED_SCOPE.search(words):
            reach = min(reach, int(span[2]) - int(span[1]) + 1)
        if scope := _SCOPE.search(words):
            count = (scope[1] or "").lower()
            reach = min(reach, CARDINALS[count] if count in CARDINALS else int(count or reach))
            return run if _is_exercise_set(first) else run[index:], reach
    return run if _is_exercise_set(first) else [], reach


def _has_words(run: list[Element]) -> bool:
    return any(name_of(each) == "para" and plain(each) for each in run)


def _is_heading(element: Element) -> bool:
    """A paragraph that is nothing but a few bold words, such as a learning objective."""
    if name_of(element) != "para" or len(element) != 1:
        return False
    child = element[0]
    bold = name_of(child) == "emphasis" and child.get("effect", "bold") == "bold"
    if not bold and name_of(child) != "title":
        return False
    words = plain(element)
    return words == plain(child) and not _SCOPE.search(words)


def _is_exercise_set(exercise: Element) -> bool:
    """In the body of a lesson, the text before an exercise is just the lesson."""
    return any(
        name_of(each) == "note" or classes(each)
        for each in exercise.iterancestors(CNXML + "note", CNXML + "section")
    )
