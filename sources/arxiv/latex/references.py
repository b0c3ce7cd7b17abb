"""References to words. Each figure, table and equation is named in full, in one spelling."""

import re

from sources.arxiv.latex.pieces import CITATION, REFERENCE, Pieces, Target

_NAMED = ("Figure", "Table", "Equation")
_NOUN = r"\b(?i:(?:sub)?fig(?:ure)?s?|tab(?:le)?s?|eq(?:uation|n)?s?)\b\.?"
_RANGE = re.compile(
    rf"{REFERENCE}(\)?)(?:\s*[-–—]+\s*(?:{_NOUN}\s*)?|\s+(?:to|through)\s+)\(?{REFERENCE}\)?"
)
_MENTION = re.compile(
    # The lookahead lets the search skip to where a mention can start.
    rf"(?=[(SsFfTtEe{REFERENCE[0]}])(?P<noun>{_NOUN}\s*)?(?P<open>\()?{REFERENCE}(?P<close>(?(open)\)?))"
    rf"(?:(?P<letter>[a-h])\b| ?\((?P<bracketed>[a-h])\))?"
)
_TYPED = re.compile(r"\b([Ff]igure|Fig\.|Table|Equation) ?(\d{1,3})(?!\.?\d)([a-h]\b)?")
_TYPED_LIST = re.compile(
    r"\b[Ff]ig(?:ures|s\.) ?(\d{1,3}(?:(?:, and |, | and |[-–])\d{1,3})+)(?!\.?\d)"
)
# With no `\b` in front, this is searched far faster than the two above.
_MAY_BE_TYPED = re.compile(r"(?:ig(?:ures?|s?\.)|Table|Equation) ?\d")
_SHORT = {"f": "fig.", "t": "table", "e": "eq."}
_ELSEWHERE_BEFORE = re.compile(rf"(?:\b(?:their|his|her|its)|\d{{4}}\)?,|{CITATION}[^.]*['’]s) $")
_ELSEWHERE_AFTER = re.compile(rf"\)? ?(?:of|in|from) +(?:{CITATION}|Refs?\b|[A-Z]\w+ et al|Paper)")
_NAMES_EQUATION = re.compile(
    r"(?i)(?:\$|\b(?:condition|law|identity|inequality|formula|relation|form|problem|model)s?) $"
)
"""What stands before a number that is an aside, as in "the condition (8)"."""
_MAX_RANGE = 30


class References:
    def __init__(self, pieces: Pieces) -> None:
        self.missing: set[str] = set()
        self._pieces = pieces
        targets = (pieces.labels.get(each.label) for each in pieces.references)
        self.cited = {(each.kind, each.number) for each in targets if each}

    def resolve(self, text: str) -> str:
        if _MAY_BE_TYPED.search(text):
            text = _TYPED.sub(_typed, _TYPED_LIST.sub(_typed_list, text))
        if text.count(REFERENCE[0]) > 1:
            text = _RANGE.sub(self._range, text)
        if REFERENCE[0] in text:
            text = _MENTION.sub(self._mention, text)
        return re.sub(rf"{CITATION}(?<=[\w.,].)", " ", text).replace(CITATION, "")

    def _target(self, index: str) -> Target | None:
        return self._pieces.labels.get(self._pieces.references[int(index)].label)

    def _range(self, match: re.Match[str]) -> str:
        first, last = self._target(match[1]), self._target(match[3])
        if not (first and last and first.kind == last.kind and first.kind in _NAMED):
            return match[0]
        if not (first.number + last.number).isdecimal() or not first.number or not last.number:
            return match[0]
        numbers = range(int(first.number) + 1, int(last.number) + 1)
        if not 0 < len(numbers) <= _MAX_RANGE:
            return match[0]
        self.cited.update((first.kind, str(number)) for number in numbers)
        *between, end = (f"{first.kind} {number}" for number in numbers)
        return ", ".join([match[0][: match.end(2) - match.start()], *between]) + f" and {end}"

    def _mention(self, match: re.Match[str]) -> str:
        reference = self._pieces.references[int(match[3])]
        target = self._target(match[3])
        noun, opening, closing = match["noun"] or "", match["open"] or "", match["close"]
        tail = match.string[match.end("close") : match.end()]
        if target is None or not (target.whole or target).number or reference.command == "pageref":
            if reference.command != "pageref":
                self.missing.add(reference.label)
            return f"{noun}{opening}??{closing}{tail}"
        if reference.command == "subref":
            return f"{noun}({target.number}{closing or ')'}{tail}"
        whole = target.whole or target
        if whole.kind not in _NAMED:
            name = f"{whole.kind} {whole.number}" if reference.command == "cref" else whole.number
            return f"{noun}{opening}{name}{closing}{tail}"
        name = f"{whole.kind} {whole.number}"
        if target.whole:
            name += f"({target.number})"
        elif tail and whole.kind != "Equation":
            name, tail = f"{name}({match['letter'] or match['bracketed']})", ""
        # The brackets of "Eq. (3)" belong to the number, and those of "(\cref{x})" to the sentence.
        if closing and (noun or (whole.kind == "Equation" and reference.command == "ref")):
            opening = closing = ""
        if whole.kind == "Equation" and not (noun or opening) and reference.command != "cref":
            before = match.string[max(0, match.start() - 20) : match.start()]
            name = f"({name})" if _NAMES_EQUATION.search(before) else name
        return f"{opening}{name}{closing}{tail}"


def of_another_paper(text: str) -> str:
    """Respells its figures, tables and equations, so that they do not read like this paper's."""
    text = _TYPED_LIST.sub(r"figs \1", text)
    return _TYPED.sub(lambda each: f"{_SHORT[each[1][0].lower()]} {each[2]}{each[3] or ''}", text)


def _is_elsewhere(match: re.Match[str]) -> bool:
    before = match.string[max(0, match.start() - 60) : match.start()]
    return bool(
        _ELSEWHERE_BEFORE.search(before) or _ELSEWHERE_AFTER.match(match.string, match.end())
    )


def _typed_list(match: re.Match[str]) -> str:
    spans = re.findall(r"(\d+)(?:[-–](\d+))?", match[1])
    numbers = [n for first, last in spans for n in range(int(first), int(last or first) + 1)]
    if _is_elsewhere(match) or not 1 < len(numbers) <= _MAX_RANGE:
        return match[0]
    return ", ".join(f"Figure {n}" for n in numbers[:-1]) + f" and Figure {numbers[-1]}"


def _typed(match: re.Match[str]) -> str:
    """A number that was typed by hand, with no label behind it."""
    if _is_elsewhere(match):
        return of_another_paper(match[0])
    if match[1] in _NAMED[1:]:
        return match[0]
    return f"Figure {match[2]}" + (f"({match[3]})" if match[3] else "")
