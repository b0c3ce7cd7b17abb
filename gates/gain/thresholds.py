"""A threshold belongs to the scorer and the weights that it was measured with."""

import logging
from pathlib import Path

from pydantic import ValidationError

from schemas.base import Frozen
from schemas.errors import InterleaveError

SHIPPED = Path(__file__).with_name("threshold.json")
WEIGHTS_VERSION = 2
"""Raise it with each refit."""

_log = logging.getLogger(__name__)


class Separation(Frozen):
    """How the real images' scores stand against one control's."""

    images: int
    auc: float
    interval: tuple[float, float]
    accepted: float


class Calibration(Frozen):
    scorer: str
    threshold: float
    false_accept_rate: float
    real_images: int
    real_accepted: float
    controls: dict[str, Separation]
    warning: str = ""
    """Why the threshold is higher than the scores alone would have it."""
    weights: int = 1
    """The version of the weights that gave the scores."""


def read_calibration(path: Path = SHIPPED) -> Calibration:
    try:
        return Calibration.model_validate_json(path.read_text(encoding="utf-8-sig"))
    except (ValidationError, UnicodeDecodeError):
        raise InterleaveError(f"{path} was not written by `interleave calibrate`") from None


def threshold_of(scorer: str, calibration: Path | None) -> float:
    found = read_calibration(calibration or SHIPPED)
    if found.scorer != scorer:
        raise InterleaveError(
            f"{calibration or 'the built-in threshold'} belongs to the scorer {found.scorer}, not "
            f"to {scorer}: run `interleave calibrate` with it, and set gates.calibration"
        )
    if found.weights != WEIGHTS_VERSION:
        _log.warning(
            "%s was measured with another release's weights, so its threshold, %.3f, may not fit "
            "today's scores (the built-in one is %.3f). Run `interleave calibrate` again.",
            *(calibration, found.threshold, read_calibration().threshold),
        )
    return found.threshold
