"""Gets the answer out of what a model wrote: past its reasoning, and as JSON if that was asked."""

import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

_OPENING = re.compile(r"\s*(?:<(think|thinking|thought)>|\[THINK\])")
_CLOSING = "</think>"

_OBJECT_START = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)
# As Pandoc finds it, so that two prices are not taken for maths.
_INLINE_MATHS = re.compile(r'((?<!\$)\$(?![\s$])[^$"\n]+(?<!\s)\$(?![\d$]))')
_BACKSLASH = re.compile(r'\\(?:[\\"/]|u[0-9a-fA-F]{4}|([a-zA-Z]*))')
# Outside maths, these are more likely a new line or a tab before a letter or a word.
_DOUBTFUL = re.compile(r".{1,2}|n(?:less|mid|exists|parallel|prec|succ)")


def without_reasoning(text: str) -> str:
    """Empty if the reasoning never ends."""
    if opening := _OPENING.match(text):
        return text.partition(f"</{opening[1]}>" if opening[1] else "[/THINK]")[2].lstrip()
    # A chat template may write the opening tag itself. A reply may also just speak of the tags.
    before, closing, after = text.partition(_CLOSING)
    is_quoted = "<think>" in before or (before.endswith(("`", '"')) and after[:1] == before[-1])
    return after.lstrip() if closing and not is_quoted and not is_json(text) else text


def is_json(text: str) -> bool:
    """Whether it is one JSON object and nothing else."""
    try:
        return text.lstrip().startswith("{") and isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def json_in(text: str, schema: dict[str, Any]) -> str:
    """The reply's JSON object, without prose or a fence. Any other reply comes back unchanged.

    Nothing is added to a broken object, as a guess could pass the caller's checks.
    """
    mended = _with_latex_escaped(text)
    if mended == text and is_json(text):
        return text
    found = list(_objects(mended))
    # A model that corrects itself means the last one.
    whole = [each for each in found if each and each.keys() >= set(schema.get("required", ()))]
    # Otherwise, what follows a broken object is only a part of it.
    if not (chosen := whole[-1] if whole else found[0] if found else None):
        return text
    written = json.dumps(chosen, ensure_ascii=False, separators=(",", ":"))
    return written.encode(errors="replace").decode()  # An escape may be half a surrogate pair.


def _objects(text: str) -> Iterator[dict[str, Any] | None]:
    """None for one that is broken."""
    place = 0
    while start := _OBJECT_START.search(text, place):
        try:
            found, place = _DECODER.raw_decode(text, start.start())
        except json.JSONDecodeError as error:
            found, place = None, max(error.pos, start.end())
        except (ValueError, RecursionError):
            return
        yield found


def _with_latex_escaped(text: str) -> str:
    r"""JSON has no \alpha, and reads \frac, \times and \neq as control characters and letters."""
    if "\\" not in text:
        return text
    return "".join(
        _escaped(part, is_maths=bool(place % 2))
        for place, part in enumerate(_INLINE_MATHS.split(text))
    )


def _escaped(text: str, is_maths: bool) -> str:
    def doubled(match: re.Match[str]) -> str:
        if (word := match[1]) is None:
            return match[0]
        if word.startswith(("n", "r", "t")):
            is_latex = word in _macros() and (is_maths or not _DOUBTFUL.fullmatch(word))
        else:
            is_latex = word not in ("b", "f")
        return "\\" * is_latex + match[0]

    return _BACKSLASH.sub(doubled, text)


@cache
def _macros() -> frozenset[str]:
    from pylatexenc import latex2text, latexencode, latexwalker

    known = (each.get_default_latex_context_db() for each in (latex2text, latexwalker))
    symbols = " ".join(latexencode.get_builtin_uni2latex_dict().values())
    names = {spec.macroname for each in known for spec in each.iter_macro_specs()}
    lacking = "ne", "neg", "newline", "right", "rm", "tag", "tbinom", "tfrac", "triangle"
    return frozenset({*names, *re.findall(r"\\([a-zA-Z]+)", symbols), *lacking})
