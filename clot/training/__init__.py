"""Mid-training, LoRA tuning and merging. Importing this loads no torch."""

from clot.training.chain_tuning import sft
from clot.training.merging import merge
from clot.training.midtraining import midtrain
from clot.training.record import read_record
from clot.training.settings import MidtrainSettings, SftSettings, TuneSettings
from clot.training.tuning import tune

__all__ = [
    "MidtrainSettings",
    "SftSettings",
    "TuneSettings",
    "merge",
    "midtrain",
    "read_record",
    "sft",
    "tune",
]
