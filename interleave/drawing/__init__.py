"""Turns a declarative spec into a checked picture. A spec is data: nothing in it is run."""

from collections.abc import Sequence
from typing import NamedTuple

from interleave.drawing.errors import SpecError
from interleave.drawing.reading import parse_spec, spec_schema
from interleave.drawing.sketches.marks import Sketch
from interleave.drawing.specs import Scene
from interleave.prompts import load_prompt
from schemas.models import Message
from schemas.pictures import to_png

__all__ = ["Earlier", "Scene", "SpecError", "draw", "parse_spec", "spec_prompt", "spec_schema"]


class Earlier(NamedTuple):
    """An image that comes before this one in its chain. Specs count them from 1."""

    spec: str | None
    """None for a source figure."""
    png: bytes


def spec_prompt(scenes: bool = True) -> tuple[Message, ...]:
    """The messages that open every request. The chain and the wanted image follow as a user turn.

    That turn should number the earlier images from 1, each with its spec or as a source figure.
    """
    rules, *examples = load_prompt("drawing")
    extras = load_prompt("drawing_graphs") + (load_prompt("drawing_scene") if scenes else ())
    content = "\n\n".join(message.content for message in (rules, *extras))
    return Message(role="system", content=content), *examples


def draw(spec_json: str, chain_text: str, earlier: Sequence[Earlier] = ()) -> bytes:
    """A PNG, the same for the same arguments. Raises `SpecError` if any check fails."""
    spec = parse_spec(spec_json)
    # Both load matplotlib, which is slow.
    if isinstance(spec, Sketch):
        from interleave.drawing.sketches.painting import draw_sketch

        image = draw_sketch(spec, earlier)
    else:
        from interleave.drawing.pictures import picture

        image = picture(spec, chain_text, earlier)
    return to_png(image)
