"""Which of a table's columns holds what."""

from collections.abc import Mapping

from sources.settings import Column
from sources.tables import listed, plain_name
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
    if foreign := [role for role in columns if role not in _USUAL]:
        raise Refusal(f"takes no columns.{foreign[0]}, only {', '.join(_USUAL)}")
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
            raise Refusal(f"has {lacking}, only {listed(names)}; set columns.{role}")
    if not places.keys() & {"question", "picture", "contest"}:
        raise Refusal(
            f"names no prompt, only {listed(names)}; "
            "set columns.question, columns.picture or columns.contest"
        )
    return places


def roles_of(name: str, columns: Columns) -> list[Column]:
    """A column that is mapped to "" is not read."""
    plain = plain_name(name)
    chosen = [role for role, own in columns.items() if own and plain_name(own) == plain]
    usual = (role for role, names in _USUAL.items() if plain in names.split())
    return chosen or [role for role in usual if role not in columns]
