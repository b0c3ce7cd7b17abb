"""The fault that costs one paper."""


class PaperError(Exception):
    """This paper is refused and the run goes on. The message names the cause."""
