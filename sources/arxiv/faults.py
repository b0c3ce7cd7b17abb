"""The faults that cost one paper."""


class PaperError(Exception):
    """This paper is refused and the run goes on. The message names the cause."""


class PassingError(PaperError):
    """The service failed on this paper, and may not next time."""
