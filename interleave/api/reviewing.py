"""Auditing a run."""

__all__ = ["review"]


def review() -> None:
    raise NotImplementedError
