"""Text and vision-language models, with or without an adapter. Importing this loads no torch."""

from clot.model.leap_model import LeapModel
from clot.model.sample import UnusableError
from clot.model.settings import RuntimeSettings
from clot.model.start import identity

__all__ = ["LeapModel", "RuntimeSettings", "UnusableError", "identity"]
