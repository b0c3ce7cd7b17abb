"""Which chains get a planted fault, and when the critic has plainly failed."""

from collections import Counter

from gates.settings import GateSettings
from schemas.errors import InterleaveError
from schemas.outcome import Outcome
from sources.lots import lot

LATER_EVERY = 500
_FEWEST_TO_STOP = 8


class PlantedFaults:
    def __init__(self, settings: GateSettings) -> None:
        self._settings = settings
        self._seen = Counter[str]()
        self._caught = Counter[bool]()
        self.waiting: list[str] = []
        """Why each planted fault that has no verdict yet must wait."""

    def chooses(self, name: str, source: str) -> bool:
        """A source's first chains, and a few later ones. Ask in source order."""
        self._seen[source] += 1
        first = self._settings.planted_faults
        is_drawn = not int.from_bytes(lot(name)[:4]) % LATER_EVERY
        return self._seen[source] <= first or (is_drawn and first > 0)

    def record(self, tested: Outcome) -> None:
        if tested.planted:
            self._caught[tested.planted.passed] += 1
        caught, planted = self._caught[True], self._caught.total()
        if planted >= _FEWEST_TO_STOP and caught < self._settings.min_caught * planted:
            raise InterleaveError(
                f"the critic caught {caught} of {planted} planted faults, so it would let bad "
                "chains through. Name a stronger model under [critic], which keeps the writer's "
                "replies, or set gates.min_caught = 0 to go on"
            )
