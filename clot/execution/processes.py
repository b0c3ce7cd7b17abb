"""Working as one of several processes, under torchrun or accelerate. Only the first one writes."""

from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Any

from clot.libraries import require_training
from schemas.files import write_lines
from schemas.pretrained import choose_device

# The others wait while the first one makes a corpus. The launcher ends them all if one fails.
_LONGEST_WAIT = timedelta(days=14)


class Processes:
    def __init__(self, device: str) -> None:
        require_training()
        from accelerate import PartialState  # type: ignore[import-untyped]

        state = PartialState(cpu=choose_device(device).type == "cpu", timeout=_LONGEST_WAIT)
        self.index: int = state.process_index
        self.count: int = state.num_processes
        self.first = self.index == 0

    def gather(self, own: list[Any]) -> list[Any]:
        """Everyone's items. Nobody goes on until all have come here."""
        from torch.distributed import all_gather_object

        if self.count == 1:
            return own
        lists: list[Any] = [None] * self.count
        all_gather_object(lists, own)
        return [item for each in lists for item in each]

    def write(self, file: Path, lines: Iterable[str]) -> None:
        """A reader sees the old file or the new one, never a part."""
        if self.first:
            write_lines(file, lines)
        self.gather([])
