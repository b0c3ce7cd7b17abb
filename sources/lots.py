"""Repeatable draws by id."""

from hashlib import sha256

_WITH_OTHER_SECTIONS = "openstax:", "pretext:", "pdf:", "design:", "table:"


def lot(id: str) -> bytes:
    return sha256(id.encode()).digest()


def limit_lot(id: str) -> bytes:
    """The order in which a recipe's limit takes works. A source may skip those that come late.

    The lowest hashes of sections go to validation. So an id that may be its own section, as a
    paper's is, draws a lot of its own, or a small limit would leave nothing to train on.
    """
    return lot(id if id.startswith(_WITH_OTHER_SECTIONS) else f"limit {id}")
