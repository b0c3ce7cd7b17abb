"""A rare phrase, looked for cheaply."""

import re


class Phrase:
    """A pattern that ignores case, and is only tried on text that holds one of its cue words.

    Every paragraph is searched for many phrases that it hardly ever holds, and a substring test
    is some ten times faster than a regular expression that has no literal start.
    """

    def __init__(self, pattern: str, *, cues: str) -> None:
        self.pattern = re.compile(pattern, re.I)
        self.cues = cues.split()

    def may_match(self, text: str) -> bool:
        lowered = text.lower()
        for cue in self.cues:  # noqa: SIM110 (a generator is twice as slow)
            if cue in lowered:
                return True
        return False

    def search(self, text: str) -> re.Match[str] | None:
        return self.pattern.search(text) if self.may_match(text) else None
