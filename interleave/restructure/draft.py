"""A chain under way, to which a plan's moves are made one at a time."""

from typing import Any, assert_never

from gates.text.pictures import LABEL, POINTER
from interleave.restructure.plan import (
    Draw,
    InvalidPlanError,
    Keep,
    Move,
    NoPicture,
    Plan,
    Replace,
    Say,
    Show,
)
from interleave.restructure.units import Outline, Unit
from schemas.chain import Chain, Role, Step

_STEP_CHARACTERS = 320


class Draft:
    def __init__(self, outline: Outline, plan: Plan) -> None:
        self._outline, self._units = outline, outline.units
        self._moved = {move.show for move in plan.steps if isinstance(move, Show)}
        self._dropped = {
            unit.figure.label
            for move in plan.steps
            if isinstance(move, Replace)
            for unit in outline.units[move.replace[0] - 1 : move.replace[1]]
            if unit.figure
        }
        self._steps: list[Step] = []
        self._homes: dict[str | None, int] = {}
        self._used = 0
        self._last: Unit | None = None
        self._reading: int | None = None
        self._picture_asked = outline.asks_for_picture
        self._replaceable = outline.replaceable()
        for unit in outline.problem:
            self._copy(unit)

    def make(self, move: Move) -> None:
        match move:
            case Keep():
                self._keep_through(move.keep_through)
            case Replace():
                self._replace(*move.replace, move.text)
            case Say():
                self._write(move.say)
            case Show():
                self._show(move)
            case Draw():
                role: Role = "reasoning" if move.draw == "diagram" else "derivation"
                self._picture(move.why, text=move.description, author="model", role=role)
            case NoPicture():
                self._add(tag="DECISION", text=move.no_picture, author="model")
            case _:
                assert_never(move)

    def finish(self) -> Chain:
        rest = self._units[self._used :]
        # Books sometimes answer a part of the question in their closing remarks.
        working = [unit.block for unit in rest if unit.calculates]
        for unit in rest:
            if unit.block.part != "commentary" or unit.block in working:
                self._copy(unit)
        return Chain(steps=tuple(map(self._with_home, self._steps)))

    def _with_home(self, step: Step) -> Step:
        placed = any(each.tag == "DECISION" and each.needs == step.id for each in self._steps)
        # A paper's numbered figures float, so they have no place of their own to go back to.
        if not (step.figure and placed) or (
            self._outline.narrative and self._outline.cites(step.figure)
        ):
            return step
        home = self._homes.get(step.figure, len(self._steps))
        passed = self._steps[step.id + 1 : home + 1]
        jumps = any(each.author == "source" or each.original for each in passed)
        return step.model_copy(update={"home": home}) if jumps else step

    def _keep_through(self, last: int) -> None:
        if not self._used <= last <= len(self._units):
            raise InvalidPlanError(f"names unit {last}, but {self._remaining()}")
        for unit in self._units[self._used : last]:
            self._copy(unit)
        self._used = last

    def _remaining(self) -> str:
        if self._used == len(self._units):
            return "every unit is already used"
        return f"only units {self._used + 1} to {len(self._units)} are left"

    def _replace(self, first: int, last: int, text: str) -> None:
        if not self._used < first <= last <= len(self._units):
            raise InvalidPlanError(f"replaces units {first} to {last}, but {self._remaining()}")
        self._keep_through(first - 1)
        replaced = self._units[first - 1 : last]
        for number, unit in enumerate(replaced, start=first):
            if number not in self._replaceable and not self._is_moved(unit):
                raise InvalidPlanError(f"replaces unit {number}, which must be kept")
        prose = [unit for unit in replaced if not unit.figure]
        original = " ".join(unit.text for unit in prose)
        if text and text == original:
            return self._keep_through(last)
        self._used = last
        self._homes |= {unit.block.figure: len(self._steps) for unit in replaced}
        if text or any(unit.block.part != "commentary" for unit in prose):
            self._write(text, original=original or None, part=replaced[0].block.part)
        return None

    def _write(self, text: str, **fields: Any) -> None:
        needs = self._reading
        if needs is None and (POINTER.search(text) or LABEL.search(text)):
            needs = next((step.id for step in reversed(self._steps) if step.tag == "IMAGE"), None)
        self._add(tag="TEXT", text=text, author="model", needs=needs, **fields)

    def _show(self, move: Show) -> None:
        for unit in self._units:
            if unit.figure and unit.is_movable_figure and unit.figure.label == move.show:
                if any(step.figure == unit.figure.id for step in self._steps):
                    raise InvalidPlanError(f"shows {move.show} a second time")
                fields = self._figure_fields(unit)
                if move.description and move.description != unit.text:
                    fields |= {"text": move.description, "author": "model", "original": unit.text}
                return self._picture(move.why, **fields)
        raise InvalidPlanError(f"shows {move.show!r}, which is not one of the numbered figures")

    def _figure_fields(self, unit: Unit) -> dict[str, Any]:
        role: Role = "given"
        if self._outline.narrative:
            role = "evidence"
        elif unit.is_movable_figure:
            role = (
                "answer" if self._picture_asked and unit.block.part == "solution" else "reasoning"
            )
        return {"text": unit.text, "author": "source", "role": role, "figure": unit.block.figure}

    def _picture(self, why: str, **fields: Any) -> None:
        self._add(tag="DECISION", text=why, author="model", needs=len(self._steps) + 1)
        self._add(tag="IMAGE", **fields)

    def _is_moved(self, unit: Unit) -> bool:
        return unit.figure is not None and unit.figure.label in self._moved

    def _copy(self, unit: Unit) -> None:
        part = "problem" if unit.block.part == "context" else unit.block.part
        if self._is_moved(unit):
            self._homes[unit.block.figure] = len(self._steps) - 1
            return
        if self._outline.narrative and unit.text[:1].isupper() and not unit.figure:
            # "Figure 2 shows that …" is the reading of the figure, so it comes after it.
            self._bring_cited_figures(unit)
        if unit.figure:
            self._add(tag="IMAGE", part=part, **self._figure_fields(unit))
        elif (joint := self._joint(unit)) is not None and self._steps[-1].part == part:
            previous = self._steps[-1]
            self._steps[-1] = previous.model_copy(
                update={"text": previous.text + joint + unit.text}
            )
        else:
            tag = "CODE" if unit.block.kind == "code" else "TEXT"
            self._add(tag=tag, text=unit.text, author="source", part=part, origin=unit.block.origin)
        self._last = unit
        self._bring_cited_figures(unit)

    def _bring_cited_figures(self, citing: Unit) -> None:
        """A book floats a figure to the end of a paragraph; the thought needs it at once."""
        cited = set(LABEL.findall(citing.text)) - self._moved - self._dropped
        if self._picture_asked or not citing.is_prose or not citing.text.endswith("."):
            return
        for unit in self._units:
            if unit.figure and unit.is_movable_figure and unit.figure.label in cited:
                if all(step.figure != unit.figure.id for step in self._steps):
                    self._add(tag="IMAGE", **self._figure_fields(unit))
                self._moved.add(unit.figure.label)

    def _joint(self, unit: Unit) -> str | None:
        """What joins the unit to the last step, or None if it starts its own."""
        last = self._last
        if not last or last.figure or "code" in (last.block.kind, unit.block.kind):
            return None
        if last.block is unit.block:
            space = "" if last.text[-1] in "。？！" else " "
            return space if len(self._steps[-1].text) + len(unit.text) <= _STEP_CHARACTERS else None
        continues = (
            unit.block.part in ("context", "problem")
            or last.block.kind == "heading"
            or (unit.block.kind in ("formula", "table") and last.block.kind != unit.block.kind)
            or unit.text[:1].islower()
        )
        return "\n" if continues else None

    def _add(self, **fields: Any) -> None:
        step = Step(id=len(self._steps), **fields)
        self._steps.append(step)
        self._last = None
        self._reading = step.id if step.tag == "IMAGE" and step.role != "given" else None
