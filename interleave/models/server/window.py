"""How many requests one server gets at once. It starts at the user's limit and never passes it."""

from math import inf
from statistics import fmean

_CUT = 0.7
# For each reply, and each round since the last cut, so that a small window soon recovers.
_GROWTH, _FASTEST_GROWTH = 0.03, 0.5
# Passing the size that last drew a 429 often costs a pause, so it is done rarely.
_CAUTION = 0.1
_SHORTEST_ROUND = 4
_FASTER = 0.85


class Window:
    def __init__(self, most: int, slow_seconds: float) -> None:
        self._most = most
        self._slow = slow_seconds
        self._size = float(most)
        self._refused_at = inf
        self._calm_rounds = 0
        self._latencies: list[float] = []
        self._latency_before_cut = inf
        self.epoch = 0
        """Counts the cuts. What was sent before the last one says nothing about the new size."""

    @property
    def size(self) -> int:
        return int(self._size)

    def overloaded(self, epoch: int, in_flight: int) -> None:
        if epoch == self.epoch:
            self._refused_at = min(self.size, in_flight)
            self._cut(self._refused_at)

    def replied(self, epoch: int, seconds: float) -> None:
        if epoch != self.epoch:
            return
        growth = max(1 / self._size, min(_GROWTH * self._calm_rounds, _FASTEST_GROWTH))
        near = self._refused_at - 1 <= self._size < self._refused_at
        if seconds < self._slow:
            self._size = min(self._size + growth * (_CAUTION if near else 1), self._most)
        self._latencies.append(seconds)
        if len(self._latencies) >= max(self._size, _SHORTEST_ROUND):
            self._end_round(fmean(self._latencies))

    def _end_round(self, latency: float) -> None:
        """Requests that queue at the server risk a timeout, which is paid for and lost."""
        before, self._latency_before_cut = self._latency_before_cut, inf
        self._latencies.clear()
        self._calm_rounds += 1
        if latency > before * _FASTER:
            # Fewer requests were no faster, so the model is slow and nothing queues.
            self._slow = max(self._slow, latency * 1.5)
            self._size = min(self._size / _CUT, self._most)
        elif latency > self._slow:
            self._cut(self._size)
            self._latency_before_cut = latency

    def _cut(self, size: float) -> None:
        self._size = max(size * _CUT, 1)
        self._latencies.clear()
        self._calm_rounds = 0
        self.epoch += 1
