"""The instructions that a group of exercises shares."""

import re

from sources.openstax.cnxml import CNXML, Element, classes, name, plain
from sources.openstax.wording import CARDINALS

_SCOPE = re.compile(
    rf"\b(?:next|following) (?:(\d+|{'|'.join(CARDINALS)}) )?(?:exercise|problem|question)s?\b",
    re.I,
)


def shared_instructions(exercise: Element) -> list[Element]:
    """The nearest run of text before the exercise, if that text is meant for it."""
    run: list[Element] = []
    distance = 1
    for sibling in exercise.itersiblings(preceding=True):
        kind = name(sibling)
        if kind in ("title", "section", "example") or _is_heading(sibling):
            break
        if kind != "exercise":
            run.insert(0, sibling)
        elif _has_words(run):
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
