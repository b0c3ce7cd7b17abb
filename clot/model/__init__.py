"""Text and vision-language models, with or without an adapter. Importing this loads no torch."""

from clot.model.leap import LeapModel
from clot.model.settings import LeapSettings
from clot.model.start import identity
from clot.model.thread import UnusableError

__all__ = ["LeapModel", "LeapSettings", "UnusableError", "identity"]
