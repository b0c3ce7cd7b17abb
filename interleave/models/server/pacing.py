"""Spaces requests evenly, so that no minute holds more requests or tokens than the user allows."""

from math import inf

# A timer that fires late may be made up for, which the longer minute pays for.
_CATCH_UP_SECONDS = 0.05
_MINUTE = 60.2


class Pacer:
    def __init__(self, requests_per_minute: int | None, tokens_per_minute: int | None) -> None:
        self._requests = requests_per_minute or inf
        self._tokens = tokens_per_minute or inf
        self._due = -inf
        self._largest = 0

    def delay(self, tokens: int, now: float) -> float:
        """Books a request, and gives the seconds until it may go."""
        # A minute may begin with a request whose wait lies before it, so room is left for one.
        self._largest = max(self._largest, tokens)
        room = max(self._tokens - self._largest, 1)
        gap = _MINUTE * min(max(1 / self._requests, tokens / room), 1)
        self._due = max(self._due + gap, now - _CATCH_UP_SECONDS)
        return max(self._due - now, 0)
