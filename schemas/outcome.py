"""What became of one document in a run."""

from collections.abc import Sequence
from typing import Literal

from schemas.base import Frozen
from schemas.chain import Chain, Verdict
from schemas.document import Document
from schemas.models import Reply

Status = Literal["accepted", "rejected", "failed", "skipped"]
WAITING = "waiting/"
Judge = Literal["critic", "generator", "nobody"]


class Outcome(Frozen):
    id: str
    source: str
    status: Status
    cause: str = ""
    """`stage/code`, for counting. Empty when accepted."""
    reason: str = ""
    document: Document | None = None
    chain: Chain | None = None
    """A rejected chain is kept too."""
    verdicts: tuple[Verdict, ...] = ()
    draft: Chain | None = None
    """The chain before its repair, if it had one."""
    draft_verdicts: tuple[Verdict, ...] = ()
    """The faults that went back to the writer."""
    planted: Verdict | None = None
    """Whether the critic caught a fault that was planted in a copy of the chain."""
    tokens: int = 0
    """Of an accepted chain's tagged text, by the shards' tokenizer."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
    cost: float = 0

    @classmethod
    def of(cls, document: Document) -> "Outcome":
        """Accepted, unless it is then ended."""
        document = document.without_terms()
        return cls(id=document.id, source=document.source, status="accepted", document=document)

    @property
    def is_waiting(self) -> bool:
        """For a batch's replies, or for more budget."""
        return self.cause.startswith(WAITING)

    @property
    def judged_by(self) -> Judge:
        """Who vouches for the chain's meaning. The exact checks and the score do not read it."""
        if self.chain and self.chain.family:
            return "generator"
        return "critic" if any(each.gate == "critic" for each in self.verdicts) else "nobody"

    def charged(self, replies: Sequence[Reply]) -> "Outcome":
        """With what the replies took added to its tokens and cost."""
        names = "prompt_tokens", "completion_tokens", "cost"
        spent = {name: sum(getattr(each, name) for each in (self, *replies)) for name in names}
        return self.model_copy(update=spent)

    def ended_by(self, verdict: Verdict, status: Status = "rejected") -> "Outcome":
        verdicts = self.verdicts if verdict in self.verdicts else (*self.verdicts, verdict)
        ending = {"cause": f"{verdict.gate}/{verdict.code}", "reason": verdict.reason}
        return self.model_copy(
            update=ending | {"status": status, "verdicts": verdicts, "tokens": 0}
        )

    def failed_by(self, cause: str, reason: str) -> "Outcome":
        return self.model_copy(update={"status": "failed", "cause": cause, "reason": reason})
