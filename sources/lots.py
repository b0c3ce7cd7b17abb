"""The order in which a recipe's limit takes documents. A source may skip those that come late."""

from hashlib import sha256


def lot(id: str) -> bytes:
    return sha256(id.encode()).digest()
