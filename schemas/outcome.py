"""What became of one document in a run."""

from typing import Literal

from schemas.base import Frozen
from schemas.chain import Chain, Verdict
from schemas.document import Document

Status = Literal["accepted", "rejected", "failed", "skipped"]


class Outcome(Frozen):
    id: str
    source: str
    status: Status
    cause: str = ""
    """`stage/code`, for counting. Empty when accepted."""
    reason: str = ""
    document: Document | None = None
    chain: Chain | None = None
    """As the gates left it. A rejected chain is kept too."""
    verdicts: tuple[Verdict, ...] = ()
    tokens: int = 0
    """Of an accepted chain's tagged text, by the shards' tokenizer."""
    prompt_tokens: int = 0
    completion_tokens: int = 0
