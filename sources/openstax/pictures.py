"""A picture's files, alt text, caption and credit."""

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


def summary_of(table: Element) -> str:
    return max((meaningful(table.get(key)) for key in ("summary", "aria-label")), key=len)


def sources_of(media: Element) -> list[str]:
    """The `src` of each picture, without the duplicates that are meant for print."""
    images = [each for each in media.iter(CNXML + "image") if each.get("src")]
    return [each.get("src", "") for each in images if each.get("for") != "pdf" or len(images) == 1]


def without_credit(caption: str) -> str:
    return _CREDIT.sub("", caption).strip()


def credit_in(caption: str) -> str:
    found = (each.strip(" .") for each in _CREDIT.findall(with_dollars(caption)))
    return "; ".join(each[1:-1] if each[0] + each[-1] in ("()", "[]") else each for each in found)


def paths_of(module: Module, media: Element) -> list[str]:
    folder = module.path.rpartition("/")[0]
    return [src if src.startswith("/") else f"{folder}/{src}" for src in sources_of(media)]


def has_file(module: Module, media: Element) -> bool:
    return any(map(module.has_file, paths_of(module, media)))


def as_figure(
    module: Module, anchor: Element, media: list[Element], caption: str = "", summary: str = ""
) -> Piece:
    return Piece(
        "figure",
        caption,
        anchor=anchor,
        description=tidy(escape(summary or " ".join(map(alt_text, media)))).strip(),
        pictures=tuple(path for each in media for path in paths_of(module, each)),
        is_inline=anchor in media,
    )
