"""Which contests may become a chain."""

from gates.verdicts import Fault, verdict
from schemas.chain import Verdict
from schemas.document import Document


def admission(document: Document) -> Verdict:
    fault = None
    if (game := document.game) and game.split == "test":
        fault = Fault("test-split", "it is a test prompt, and stays out of all training data")
    elif game and not game.answers:
        fault = Fault(game.omitted[-1].cause, game.omitted[-1].reason)
    return verdict("humour", fault)
