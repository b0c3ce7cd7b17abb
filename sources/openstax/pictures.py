"""Tells a diagram from working that is printed as a picture, by what describes it."""

import re
from functools import lru_cache

from sources.openstax.cnxml import CNXML, Element, single_spaced
from sources.openstax.inline import escape
from sources.openstax.repository import Module
from sources.openstax.spacing import tidy
from sources.textbook.piece import Piece, with_dollars

_FILE_NAME = re.compile(r"\S+\.(png|jpe?g|gif|svg|eps)|\w+_\w+_\S+", re.I)
_PLACEHOLDER = re.compile(
    r"(no |missing |insert )?(alt[ -]?(text)?|image|figure|picture|graphic|table|summary|text"
    r"|description|decorative|placeholder|tbd|todo|n/?a|x{2,})( here| needed| available)?\W*",
    re.I,
)
# The word lists are for lowered text, which is faster than ignoring case.
_DIAGRAM = re.compile(
    r"\b(graphs?|graphed|plot(s|ted)?|number ?lines?|coordinate (plane|system|grid)|ax[ie]s|grid"
    r"|counters?|tiles?|blocks?|rods?|envelopes?|shaded|slices?|wedges?|diagram|drawing|photo\w*"
    r"|illustration|schematic|map|tree|triangles?|rectangles?|trapezoids?|circles|(a|the) circle"
    r"|cylinder|cone|sphere|cubes?(?! roots?)|parabola|curve|histogram|pie chart|structures?"
    r"|boxes|flow ?chart)\b"
)
_SCENE = re.compile(
    r"\b(regions?|bounded|vectors?|angles?|surfaces?|planes?|circuits?|wires?|forces?|rays?|solid"
    r"|pointing|horizontal(ly)?|vertical(ly)?|molecules?|atoms?|bond(s|ed)?|screen"
    r"|drawn|radius|velocity|speed|acceleration|person|waves?|distribution|arrows?|labell?ed|columns)\b"
)
_NUMBERED_STEP = re.compile(
    r"(^|“|says |In )[Ss]tep \w+([.,:-]| is to| of the)"
    r"|^(The|In the) \w+ (step\b|row (has )?the statement)"
)
_DATA_TABLE = re.compile(r"\b(table|chart)\b.*\b(header|heading|row is labeled|column is labeled)")
_STEPS = re.compile(
    r"\b(step|steps (of|for|on|to)|simplif(y|ies|ied)|substitut\w+"
    r"|(line|row|column|cell) (says|reads|states))\b"
)
_SPOKEN_MATHS = re.compile(
    r"\b(equals?|plus|minus|times|divided|equations?|expressions?|quantity"
    r"|squared|square root)\b|="
)
_CREDIT = re.compile(
    r"\s*[(\[](?:(?:photo |image )?credits?\b|(?:image |photo )?courtesy|sources?:)"
    r"(?:[^()\[\]]|\([^()]*\))*[)\]]?\.?"
    r"|\s*\((?:[^()]*(?:Wikimedia|Flickr|Wikipedia|CC[ -]BY|public domain)[^()]*|NASA[^()]*)\)\.?$"
    r"|\s*\b(?:photo |image )?credit:.*",
    re.I,
)


@lru_cache(maxsize=64)
def meaningful(description: str | None) -> str:
    """The description, or nothing if it is a stop, a file name or a note to write one later."""
    text = single_spaced(description or "")
    if not re.search(r"\w", text) or _FILE_NAME.fullmatch(text) or _PLACEHOLDER.fullmatch(text):
        return ""
    return text


def alt_text(media: Element) -> str:
    return meaningful(media.get("alt"))


def is_diagram(description: str) -> bool:
    return _DIAGRAM.search(description.lower()) is not None


def is_working(description: str, in_table: bool) -> bool:
    """In a table of steps a picture is working unless it is a diagram; elsewhere it must say so."""
    if _NUMBERED_STEP.search(description):
        return True
    if is_diagram(description):
        return False
    lowered = description.lower()
    if _DATA_TABLE.search(lowered) and "step" not in lowered:
        return False
    if in_table or _STEPS.search(lowered):
        return True
    spoken = len(_SPOKEN_MATHS.findall(lowered))
    return spoken * 15 >= len(description.split()) and not _SCENE.search(lowered)


def sources_of(media: Element) -> list[str]:
    """The `src` of each picture, without the duplicates that are meant for print."""
    images = [each for each in media.iter(CNXML + "image") if each.get("src")]
    return [each.get("src", "") for each in images if each.get("for") != "pdf" or len(images) == 1]


def without_credit(caption: str) -> str:
    return _CREDIT.sub("", caption).strip()


def credit_in(caption: str) -> str:
    found = (each.strip(" .") for each in _CREDIT.findall(with_dollars(caption)))
    return "; ".join(each[1:-1] if each[0] + each[-1] in ("()", "[]") else each for each in found)


def as_figure(module: Module, anchor: Element, media: list[Element], caption: str) -> Piece:
    folder = module.path.rpartition("/")[0]
    return Piece(
        "figure",
        caption,
        anchor=anchor,
        description=tidy(escape(" ".join(map(alt_text, media)))),
        pictures=tuple(
            src if src.startswith("/") else f"{folder}/{src}"
            for each in media
            for src in sources_of(each)
        ),
    )
