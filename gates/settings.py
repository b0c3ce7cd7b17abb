"""The settings of the gates that judge a chain."""

from pathlib import Path

from pydantic import Field, NonNegativeInt

from gates.gain.thresholds import threshold_of
from gates.verdicts import Gate
from schemas.base import Frozen
from schemas.plugins import plugin


class GateSettings(Frozen):
    calibration: Path | None = Field(
        default=None,
        description="A calibration.json from `interleave calibrate`. "
        "Required with a scorer other than the default.",
    )
    min_gain: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="The score that an image needs, in place of the calibrated threshold.",
    )
    checks: tuple[str, ...] = Field(
        default=(),
        description="Your own checks of every chain: entry points, or `module:name`.",
    )
    direct_test: NonNegativeInt = Field(
        default=0,
        description="The model finishes each problem this many times with and without each image. "
        "An image is a fault if the model never fails without it. 0 turns the test off.",
    )
    planted_faults: NonNegativeInt = Field(
        default=10,
        description="The critic is tested on a copy, with a known fault, of each source's first "
        "chains, this many, and of one in 500 after them. 0 turns the test off.",
    )
    min_caught: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="Stop the run if the critic catches a smaller share of 8 or more such faults.",
    )

    def own_gates(self) -> list[Gate]:
        return [plugin("gates", name) for name in self.checks]

    def threshold(self, scorer: str) -> float:
        return threshold_of(scorer, self.calibration) if self.min_gain is None else self.min_gain
