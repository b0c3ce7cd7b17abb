"""Giving a run its pictures."""

__all__ = ["render"]


def render() -> None:
    raise NotImplementedError
