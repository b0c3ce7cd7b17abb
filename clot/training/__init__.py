"""Mid-training, LoRA tuning and merging. Importing this loads no torch."""

from clot.training.record import read_record
from clot.training.settings import TuneSettings
from clot.training.tuning import tune

__all__ = ["TuneSettings", "read_record", "tune"]
