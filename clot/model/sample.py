"""A conversation or a document, as tokens."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from schemas.errors import RequestError

Tokens = NDArray[np.int32]


class Sample(NamedTuple):
    tokens: Tokens
    """A picture's placeholders are `~number`, so that two pictures never look like one prefix."""
    scored: NDArray[np.bool_]
    """Which tokens are predicted. The first never is."""

    def needed(self) -> Tokens:
        """The tokens that the model must read to predict the scored ones."""
        return self.tokens[: np.flatnonzero(self.scored)[-1]]


class UnusableError(RequestError):
    """One example or question cannot be used."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(f"{cause}: {detail}")
        self.cause = cause
        """The kind of fault, for counting."""
        self.detail = detail
