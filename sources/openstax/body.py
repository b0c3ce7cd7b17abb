"""An item's own pieces, before any of its links is followed."""

from sources.openstax.cnxml import Element
from sources.openstax.draft import Draft
from sources.openstax.instructions import shared_instructions
from sources.openstax.items import Item
from sources.openstax.parts import divide
from sources.openstax.render import Renderer
from sources.openstax.repository import Module
from sources.textbook.piece import Piece


def render_item(draft: Draft, module: Module, item: Item) -> tuple[str, list[Piece]]:
    """The item's title and its own pieces, shared instructions first."""
    renderer = Renderer(draft, module)
    heading, pieces = divide(renderer.flow(item.element, item.body))
    if item.form == "example":
        return heading, pieces
    shared = shared_instructions(item.element, module) if item.body is None else []
    return heading, [piece for each in shared for piece in _direction(renderer, each)] + pieces


def _direction(renderer: Renderer, element: Element) -> list[Piece]:
    known, draft = renderer.module.directions, renderer.draft
    if element in known:
        return [Piece("text", line) for line in known[element]]
    links = len(draft.links)
    pieces = renderer.block(element)
    is_plain = all(x.kind == "text" and x.anchor is None for x in pieces)
    if is_plain and links == len(draft.links) and not draft.holes and not draft.warnings:
        known[element] = [piece.text for piece in pieces]
    return pieces
