"""The one way in which drawing fails."""


class SpecError(Exception):
    """The spec cannot be accepted. The message tells the model that wrote it what to mend."""
