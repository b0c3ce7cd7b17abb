"""Opens a model for solving, in the style that it was trained in."""

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager, closing
from pathlib import Path
from typing import Any, NamedTuple

from clot.model.start import resolve
from clot.training.record import read_record
from interleave.calls import Calls
from interleave.calls.settings import BudgetSettings
from interleave.models.embedded.chat import has_vision
from interleave.solving.answers import INSTRUCTION
from interleave.solving.local import LocalModel
from interleave.solving.settings import IN_WORDS, SolveSettings
from interleave.storage.ledger import LEDGER_FILE, Ledger
from schemas.errors import InterleaveError
from schemas.locks import exclusive
from schemas.models import Ask


class Solver(NamedTuple):
    ask: Ask
    settings: SolveSettings
    """With the style and the instruction decided."""

    @property
    def can_be_interrupted(self) -> bool:
        """A server cannot be made to go on from a changed description."""
        return self.settings.model.is_embedded or self.settings.style not in IN_WORDS


@asynccontextmanager
async def open_solver(settings: SolveSettings, folder: Path) -> AsyncIterator[Solver]:
    """`folder` keeps the replies."""
    if not settings.model.name:
        raise InterleaveError("no model is named: give --model")
    if settings.model.is_embedded:
        settings = _as_trained(settings)
    elif settings.style == "document":
        raise InterleaveError("the style document needs a local model: leave out --base-url")
    folder.mkdir(parents=True, exist_ok=True)
    with (
        exclusive(folder / ".solving.lock", "evaluation", folder),
        closing(Ledger(folder / LEDGER_FILE)) as ledger,
    ):
        if settings.model.is_embedded:
            yield Solver(LocalModel(settings, ledger, folder).complete, settings)
            return
        model = settings.model.model_copy(update={"batch": "off"})
        async with aclosing(Calls(ledger, BudgetSettings(), folder)) as calls:
            if not settings.style:
                style = "openai" if await calls.sees(model) else "descriptions"
                settings = _filled(settings, style=style, instruction=INSTRUCTION)
            yield Solver(calls.chat(model).complete, settings)


def sees(model: str) -> bool:
    return has_vision(resolve(model).base)


def _as_trained(settings: SolveSettings) -> SolveSettings:
    name = settings.model.name
    base, adapter = resolve(name)
    record = read_record((adapter or Path(base)).parent) if adapter or Path(base).is_dir() else None
    trained = record.settings if record else {}
    in_pixels = sees(name) and not (record and record.in_words)
    style = "document" if "batch_tokens" in trained else "inline" if in_pixels else "descriptions"
    if settings.style in ("tool", "openai"):
        raise InterleaveError(
            f"the style {settings.style} needs a server that parses tool calls: give --base-url"
        )
    if settings.style == "inline" and not sees(name):
        raise InterleaveError(f"{name} cannot see pictures: use the style descriptions")
    return _filled(
        settings,
        style=style,
        instruction=None if record or adapter or settings.style else INSTRUCTION,
        **{key: trained.get(key) for key in ("image_splitting", "picture_side")},
    )


def _filled(settings: SolveSettings, **found: Any) -> SolveSettings:
    unset = {key: value for key, value in found.items() if getattr(settings, key) is None}
    return settings.model_copy(update=unset)
