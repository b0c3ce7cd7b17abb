"""Which of a table's columns holds what."""

import re
from collections.abc import Iterable, Mapping
from itertools import islice

from sources.settings import Column
from sources.texts import Refusal

Columns = Mapping[Column, str]

_USUAL: dict[Column, str] = {
    "answer": "text answer caption response joke punchline",
    "likes": "star stars likes votes upvotes score rating mean",
    "question": "question prompt setup",
    "picture": "image imageid imagepath imagefile img picture photo cartoon filename",
    "contest": "contest contestid contestnumber promptid questionid",
    "description": "description imagedescription alt alttext",
    "task": "type task",
    "language": "language lang",
}


def places_of(names: list[str], columns: Columns) -> dict[str, int]:
    places: dict[str, int] = {}
    for role in _USUAL:
        chosen = columns.get(role)
        found = [place for place, name in enumerate(names) if role in roles_of(name, columns)]
        if len(found) > 1:
            rivals = " or ".join(repr(names[place]) for place in found)
            raise Refusal(f"its {role} column could be {rivals}; set columns.{role}")
        if found:
            places[role] = found[0]
        elif chosen or role == "answer":
            lacking = f"no column {chosen!r}" if chosen else f"no {role} column"
            raise Refusal(f"has {lacking}, only {_listed(names)}; set columns.{role}")
    if not places.keys() & {"question", "picture", "contest"}:
        raise Refusal(
            f"names no prompt, only {_listed(names)}; "
            "set columns.question, columns.picture or columns.contest"
        )
    return places


def roles_of(name: str, columns: Columns) -> list[Column]:
    """A column that is mapped to "" is not read."""
    plain = plain_name(name)
    chosen = [role for role, own in columns.items() if own and plain_name(own) == plain]
    usual = (role for role, names in _USUAL.items() if plain in names.split())
    return chosen or [role for role in usual if role not in columns]


def plain_name(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _listed(names: Iterable[str]) -> str:
    return ", ".join(repr(name[:30]) for name in islice(names, 12))
