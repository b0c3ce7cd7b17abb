"""Reads Mermaid's sequence diagrams."""

import re
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, NamedTuple

from schemas.diagrams.mermaid_text import plain, statements
from schemas.diagrams.network import MAX_DEPTH
from schemas.diagrams.reading import Reading

MAX_PARTICIPANTS = 14
MAX_EVENTS = 100
_NAME = r"\w(?:[\w. ]|-(?![-x)>]))*?"
_MESSAGE = re.compile(
    rf"({_NAME}) *((?:<<)?--?(?:>>|>|x|\))) *([+-]?) *({_NAME}) *(?::(.*))?",
)
_PARTICIPANT = re.compile(
    rf"(?:create +)?(?:participant|actor) +({_NAME})(?:@\{{.*\}})?(?: +as +(.+))?"
)
_NOTE = re.compile(r"note +(over|left of|right of) +([^:,]+?)(?: *, *([^:,]+?))? *:(.*)", re.I)
_FRAME = re.compile(r"(loop|alt|opt|par|critical|break|rect|box)(?: +(.*))?")
_BRANCH = re.compile(r"(else|and|option)(?: +(.*))?")
_TINTS = ("rect", "box")


class Event(NamedTuple):
    kind: Literal["message", "note", "open", "branch", "close", "activate", "deactivate"]
    text: str = ""
    source: str = ""
    target: str = ""
    style: str = ""
    """A message's arrow, a note's side or a frame's keyword."""


@dataclass
class Exchange(Reading):
    participants: dict[str, str] = field(default_factory=dict)
    """Each one's label, by its id."""
    events: list[Event] = field(default_factory=list)
    groups: list[tuple[str, list[str]]] = field(default_factory=list)
    is_numbered: bool = False
    title: str = ""


def read_exchange(source: str, exchange: Exchange) -> None:
    """Adds the source's statements to `exchange`, less any that repeat its whole beginning."""
    events: list[Event] = []
    frames: list[str] = []
    text_of = partial(plain, reading=exchange)
    for line in statements(source, exchange)[1:]:
        line = re.sub(r"([&#]\w+;)$|;$", r"\1", line)  # Not the end of an entity.
        if found := _PARTICIPANT.fullmatch(line):
            exchange.participants[found[1]] = text_of(found[2] or found[1])
            if frames[-1:] == ["box"]:
                exchange.groups[-1][1].append(found[1])
        elif found := _NOTE.fullmatch(line):
            ends = found[2], found[3] or found[2]
            events.append(Event("note", text_of(found[4]), *ends, found[1].lower()))
        elif found := _FRAME.fullmatch(line):
            frames.append(found[1])
            exchange.check(len(frames), MAX_DEPTH, f"frames are nested over {MAX_DEPTH} deep")
            if found[1] == "box":
                name = re.sub(r"^(rgba?\([^()]*\)|transparent) *", "", found[2] or "")
                exchange.groups.append((text_of(name), []))
            elif found[1] not in _TINTS:
                events.append(Event("open", text_of(found[2] or ""), style=found[1]))
        elif (found := _BRANCH.fullmatch(line)) and set(frames) - set(_TINTS):
            events.append(Event("branch", text_of(found[2] or found[1]), style=found[1]))
        elif line == "end" and frames:
            events += [Event("close")] * (frames.pop() not in _TINTS)
        elif found := re.fullmatch(rf"(de)?activate +({_NAME})", line):
            events.append(Event("deactivate" if found[1] else "activate", "", found[2], found[2]))
        elif found := _MESSAGE.fullmatch(line):
            sender, arrow, change, receiver, text = found.groups()
            events.append(Event("message", text_of(text or ""), sender, receiver, arrow))
            events += [Event("activate", "", receiver, receiver)] * (change == "+")
            events += [Event("deactivate", "", sender, sender)] * (change == "-")
        elif found := re.fullmatch(r"title:? +(.+)", line):
            exchange.title = text_of(found[1])
        elif line == "autonumber":
            exchange.is_numbered = True
        elif re.match(r"(autonumber|destroy|links?) ", line):
            exchange.cannot_draw(f"this Mermaid is not drawn here: `{line[:80]}`")
        else:
            exchange.cannot_read(line)
        for name in (
            name for event in events[-2:] for name in (event.source, event.target) if name
        ):
            exchange.participants.setdefault(name, name)
    if frames:
        exchange.cannot_draw(f"`{frames[-1]}` has no `end`")
    known = len(exchange.events)
    exchange.events += events[known:] if events[:known] == exchange.events else events
    if not any(event.kind == "message" for event in exchange.events):
        exchange.cannot_draw("the sequence has no messages")
    if len(exchange.participants) > MAX_PARTICIPANTS or len(exchange.events) > MAX_EVENTS:
        exchange.cannot_draw(
            f"a sequence has at most {MAX_PARTICIPANTS} columns and {MAX_EVENTS} rows"
        )
