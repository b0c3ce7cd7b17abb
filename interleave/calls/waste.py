"""Notices a model whose replies are paid for in vain, and has such requests asked again."""

from collections import OrderedDict

from interleave.calls.journal import Journal
from interleave.models.server.endpoint import one_line
from interleave.models.settings import ModelSettings
from schemas.errors import InterleaveError
from schemas.models import Reply

_FEWEST_UNANSWERED = 16
_USELESS_SHARE = 0.75
TABLE = "CREATE TABLE IF NOT EXISTS useless (key BLOB PRIMARY KEY, to_forget INT)", ()
FORGETTING = (
    ("DELETE FROM entries WHERE key IN (SELECT key FROM useless WHERE to_forget)", ()),
    ("UPDATE useless SET to_forget = 0 WHERE to_forget", ()),
)
"""For the start of a run, so that each round of one run reads the same replies."""


class Watch:
    """Follows the replies that one command buys from one model."""

    def __init__(self, settings: ModelSettings, journal: Journal) -> None:
        self._model, self._journal = settings.name, journal
        self._window = 2 * settings.stop_after_failures
        self._replies = self._unanswered = 0
        self._recent: OrderedDict[bytes, bool] = OrderedDict()
        """Whether each was useless."""
        self._has_stopped = False
        self.unread: set[bytes] = set()
        """Bought, and not yet handed to a caller."""

    def billed(self, reply: Reply) -> InterleaveError | None:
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

    def read(self, key: bytes) -> None:
        if key in self.unread:
            self.unread.remove(key)
            self._recent[key] = False
            if len(self._recent) > self._window:
                self._recent.popitem(last=False)

    def useless(self, key: bytes, why: str, keep: bool) -> InterleaveError | None:
        """Why the command should stop, once most of the latest replies are useless."""
        # A resumed run begins with the few requests that always fail, which prove nothing.
        is_news = not self._journal.ledger.rows("SELECT 1 FROM useless WHERE key = ?", key)
        if key in self._recent and is_news:
            self._recent[key] = True
        self._journal.add(("INSERT OR REPLACE INTO useless VALUES (?, ?)", (key, not keep)))
        streak = [each for each, was_useless in self._recent.items() if was_useless]
        if len(streak) < _USELESS_SHARE * self._window and not self._has_stopped:
            return None
        self._has_stopped = True
        for each in {key, *streak}:
            # Without a trace, so that they count again if the server is still at fault.
            self._journal.add(
                ("DELETE FROM entries WHERE key = ?", (each,)),
                ("DELETE FROM useless WHERE key = ?", (each,)),
            )
        return InterleaveError(
            f"{len(streak)} of the last {len(self._recent)} replies of {self._model} were useless "
            f"(stop_after_failures). The last: {one_line(why)}. Mend the server or name another "
            "model; the next run asks for them again"
        )
