"""Takes out of a formula the words that a book sets as maths."""

import re

from sources.textbook.piece import CLOSE, MATHS, OPEN

_SENTENCE = re.compile(r"\\text\{(?:[A-Z][a-z]*(?: [^{}]*)? \}|[A-Z][a-z]+[a-z ][a-z ,.]*\}$)")
_WORDS = re.compile(r"\\text\{([^{}\\]*)\}(?![_^'])")
_SUFFIX = re.compile(r"\\text\{(-[a-z]{3,}[.,]?)\}$")
_EDGE_SPACE = re.compile(r"^(?: |\\[ ,;])+|(?: |\\[ ,;])+$")


def with_prose_outside(text: str) -> str:
    """`Let` in `Let x = 3` is a word of the sentence, as is `axis` in `x-axis`."""
    if f"{OPEN}\\text{{" in text or "\\text{-" in text:
        return MATHS.sub(_unwrapped, text)
    return text


def _unwrapped(maths: re.Match[str]) -> str:
    latex = maths[1]
    if (suffix := _SUFFIX.search(latex)) and suffix.start():
        return _maths(latex[: suffix.start()]) + suffix[1]
    in_mid_sentence = maths.string[: maths.start()].rstrip()[-1:].isalpha()
    if in_mid_sentence or not _SENTENCE.match(latex):
        return maths[0]
    text, done = "", 0
    for words in _WORDS.finditer(latex):
        before = latex[done : words.start()]
        if (not words.start() or words[1].startswith(" ")) and _is_closed(before):
            text += _maths(before) + words[1]
            done = words.end()
    return (text + _maths(latex[done:])).strip()


def _is_closed(latex: str) -> bool:
    pairs = ("{", "}"), ("(", ")"), ("\\left", "\\right"), ("\\begin", "\\end")
    return all(latex.count(opening) == latex.count(closing) for opening, closing in pairs)


def _maths(latex: str) -> str:
    bare = _EDGE_SPACE.sub("", latex)
    return f"{OPEN}{bare}{CLOSE}" if bare.strip(".,") else bare
