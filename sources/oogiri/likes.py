"""Ratings as numbers, however a site or a spreadsheet wrote them."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterable

from sources.texts import Refusal

_UNRATED = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none", "\\n"}
_SCALES = {"k": 1e3, "m": 1e6, "千": 1e3, "万": 1e4}
_SPACING = re.compile(r"(?<=\d)[ '’](?=\d{3})| (?=[km千万]$)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}(\1\d{3})*")
_DECIMAL = re.compile(r"[-+]?[\d.,]*?([.,])\d+(e[-+]?\d+|[km千万])?")


def likes_reader(column: Iterable[object]) -> Callable[[object], float | None]:
    """The whole column tells what `1,234` means. The function raises `ValueError`."""
    # A fraction that is stored as a number says nothing of how the others were typed.
    texts = {_tidy(str(cell)) for cell in column if isinstance(cell, str | int)}
    doubtful = sorted(text for text in texts if _GROUPED.fullmatch(text))
    points = {
        match[1] for text in texts.difference(doubtful) if (match := _DECIMAL.fullmatch(text))
    }
    if len(points) > 1:
        raise Refusal("its likes have both decimal points and decimal commas")
    point = next(iter(points), None) or _point(doubtful, texts)

    def read(cell: object) -> float | None:
        if isinstance(cell, bool | list | dict):
            raise ValueError(cell)
        if isinstance(cell, int | float):
            text = repr(cell)
        else:
            text = _tidy(str(cell))
            if re.search(rf"[{',' if point == '.' else '.'}](?!\d{{3}}(\D|$))", text):
                raise ValueError(cell)
            text = text.replace("," if point == "." else ".", "").replace(",", ".")
        if text in _UNRATED:
            return None
        number = float(text[:-1]) * _SCALES[text[-1]] if text[-1] in _SCALES else float(text)
        if not math.isfinite(number):
            raise ValueError(cell)
        return number

    return read


def _point(doubtful: list[str], texts: set[str]) -> str:
    """With no plain fraction to go by, 1,234 beside 56 is a count and 1.234 beside 2 a score."""
    dotted = [text for text in doubtful if "." in text]
    if any(text.count(".") > 1 for text in dotted):
        return ","
    digits = max((len(text) for text in texts if text.isdecimal()), default=0)
    if (dotted and digits > 1) or (doubtful and not dotted and digits == 1):
        example = (dotted or doubtful)[0]
        raise Refusal(f"its likes {example} could be a fraction or thousands; write it plainly")
    return "."


def _tidy(cell: str) -> str:
    text = unicodedata.normalize("NFKC", cell).strip().casefold().replace("−", "-")
    return _SPACING.sub("", text)
