"""How ids are spelt, and how a document's text mentions its figures."""

import re
from collections.abc import Iterable


def slug(words: str) -> str:
    return "-".join(re.findall(r"\w+", words.casefold()))


def citing(label: str, texts: Iterable[str]) -> tuple[int, ...]:
    """The places of the texts that mention the label. `Figure 1` is not in `Figure 1.5`."""
    mention = re.compile(rf"{label}(?!\.?\d)")
    return tuple(place for place, text in enumerate(texts) if mention.search(text))
