"""Counts in messages."""


def counted(count: int, noun: str) -> str:
    return f"{count:,} {plural(count, noun)}"


def plural(count: int, noun: str) -> str:
    return noun + "s" * (count != 1)
