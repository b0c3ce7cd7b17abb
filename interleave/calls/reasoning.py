"""Notices a model whose hidden reasoning uses up its token limit, which is paid for in vain."""

from schemas.errors import InterleaveError
from schemas.models import Reply

_FEWEST_UNANSWERED = 16


class ReasoningWatch:
    """Counts the replies that one command buys from one model."""

    def __init__(self, model: str) -> None:
        self._model = model
        self._replies = self._unanswered = 0

    def alarm(self, reply: Reply) -> InterleaveError | None:
        """Why the command should stop, once most replies are cut off before their first word."""
        self._replies += 1
        self._unanswered += reply.finish == "length" and not reply.text.strip()
        if self._unanswered < _FEWEST_UNANSWERED or 2 * self._unanswered <= self._replies:
            return None
        return InterleaveError(
            f"{self._model} used its whole token limit on hidden reasoning in {self._unanswered} "
            f"of {self._replies} replies. In its table of the recipe, raise reasoning_tokens "
            "(try 8000) or lower reasoning_effort, and run again"
        )
