"""References to words. Each figure, table and equation is named in full, in one spelling."""

import re

from sources.arxiv.latex.pieces import CITATION, REFERENCE, Pieces, Target

_NAMED = ("Figure", "Table", "Equation")
_NOUN = r"\b(?i:(?:sub)?fig(?:ure)?s?|tab(?:le)?s?|eq(?:uation|n)?s?)\b\.?"
_RANGE = re.compile(
    rf"{REFERENCE}(\)?)(?:\s*[-–—]+\s*(?:{_NOUN}\s*)?|\s+(?:to|through)\s+)\(?{REFERENCE}\)?"
)
_MENTION = re.compile(
    rf"(?P<noun>{_NOUN}\s*)?(?P<open>\()?{REFERENCE}(?P<close>(?(open)\)?))"
    rf"(?:(?P<letter>[a-h])\b| ?\((?P<bracketed>[a-h])\))?"
)
_TYPED = re.compile(rf"\b(?:Fig(?:ure|\.)|fig(?:ure|\.))\s*(\d{{1,3}})(?!\.?\d)([a-h]\b)?")
_ELSEWHERE_BEFORE = re.compile(rf"(?:\b(?:their|his|her|its)|\d{{4}}\)?,|{CITATION}[^.]*['’]s) $")
_ELSEWHERE_AFTER = re.compile(rf"\)? ?(?:of|in|from) +(?:{CITATION}|Refs?\b|[A-Z]\w+ et al|Paper)")
_MAX_RANGE = 30


class References:
    def __init__(self, pieces: Pieces) -> None:
        self.missing: set[str] = set()
        self._pieces = pieces
        targets = (pieces.labels.get(each.label) for each in pieces.references)
        self.cited = {(each.kind, each.number) for each in targets if each}

    def resolve(self, text: str) -> str:
        if "ig" in text:
            text = _TYPED.sub(_typed, text)
        if REFERENCE[0] in text:
            text = _MENTION.sub(self._mention, _RANGE.sub(self._range, text))
        return re.sub(rf"(?<=[\w.,]){CITATION}", " ", text).replace(CITATION, "")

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
        return f"{opening}{name}{closing}{tail}"


def _typed(match: re.Match[str]) -> str:
    """A number typed by hand. Another paper's figure must not read like one of this paper's."""
    before = match.string[max(0, match.start() - 60) : match.start()]
    if _ELSEWHERE_BEFORE.search(before) or _ELSEWHERE_AFTER.match(match.string, match.end()):
        return f"fig. {match[1]}{match[2] or ''}"
    return f"Figure {match[1]}" + (f"({match[2]})" if match[2] else "")
