"""Finds each picture's file, tells diagrams from decoration, and says what they show."""

import re
from dataclasses import replace
from pathlib import Path, PurePosixPath

from sources.design import diagrams
from sources.design.pieces import Piece
from sources.design.repository import Repository
from sources.texts import LFS_ADVICE, LFS_POINTER, Refusal

_PICTURE_FILES = (".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".bmp", ".tif", ".tiff", ".pdf")
_BADGE_HOST = re.compile(
    r"shields\.io|badgen\.net|badge\.fury|travis-ci\.|codecov\.io|coveralls\.io|circleci\.com"
    r"|goreportcard\.com|licensebuttons\.net|i\.creativecommons\.org|/badges?[/.?]|/badge$"
)
# The last word tells: `project-logo.png` is a logo, and `logo-upload-flow.png` is a diagram.
_DECORATION = re.compile(
    r"(.*[\W_])?(logos?|badges?|banner|avatar|favicon|icon|emoji|build status)"
    r"([\W_]+(dark|light|small|large|white|black|colou?r|horizontal|\d+x?\d*))*",
    re.I,
)
_EMPTY_WORDS = re.compile(
    r"(alt|text|image|img|picture|pic|photo|figure|fig|diagram|drawing|screen ?shot|tooltip|title"
    r"|untitled|enter|description|here|at|[ap]m|图片?|截图|在这里插入图片描述|[\W\d_])*+",
    re.I,
)
_FILE_NAME = re.compile(
    r".*\.(png|jpe?g|gif|svg|webp)|[0-9a-f]{16,}|[a-z\d]+([-_][a-z\d]+){2,}", re.I
)


def resolved(piece: Piece, repository: Repository, document: Path) -> Piece | None:
    """Code that draws becomes a picture, a picture that cannot be had a gap, decoration None."""
    if piece.kind == "code" and (language := diagrams.language_of(piece.text, piece.language)):
        description = diagrams.describe(piece.text, language)
        return Piece("picture", caption=piece.caption, markup=piece.text, description=description)
    if piece.kind != "picture":
        return piece
    if _is_decoration(piece):
        return None
    try:
        return _with_file(piece, repository, document)
    except Refusal as cause:
        name = _name(piece.target)[:80] if not piece.target.startswith("data:") else "data:"
        return replace(piece, kind="gap", description=f"The picture {name} is left out: {cause}.")


def meaningful(text: str) -> str:
    """The text, or nothing if it is a file name or an editor's placeholder."""
    return "" if _EMPTY_WORDS.fullmatch(text) or _FILE_NAME.fullmatch(text) else text.strip('"')


def _with_file(piece: Piece, repository: Repository, document: Path) -> Piece:
    if piece.target.startswith("data:"):
        raise Refusal("it is embedded in the text, and is no file")
    address = repository.address(piece.target)
    if address is None and re.match(r"file:|[A-Za-z]:", piece.target):
        raise Refusal("it is on its author's disk, outside the repository")
    if address is None:
        raise Refusal("it is remote, and remote pictures are not fetched")
    file = repository.find(address.path, document)
    suffix = file.suffix.lower()
    if language := diagrams.LANGUAGES.get(suffix[1:]):
        markup = repository.text(file).strip("\n")
        return replace(piece, markup=markup, description=diagrams.describe(markup, language))
    if suffix not in _PICTURE_FILES:
        raise Refusal("its file is not a picture")
    try:
        with file.open("rb") as stream:
            if stream.read(len(LFS_POINTER)) == LFS_POINTER.encode():
                raise Refusal(f"its file {LFS_ADVICE}")
        labels = diagrams.describe_picture(file)
    except OSError as error:
        raise Refusal(f"its file cannot be read: {error.strerror}") from error
    alt = meaningful(piece.text)
    if " " not in alt and (alt.isascii() or len(alt) < 4):
        alt = ""  # One word, such as "architecture", names a picture and describes nothing.
    description = f"{alt.rstrip('.')}. {labels}" if alt and labels else alt or labels
    return replace(piece, file=str(file), description=description)


def _is_decoration(piece: Piece) -> bool:
    is_badge = "//" in piece.target and _BADGE_HOST.search(piece.target)
    names = [PurePosixPath(_name(piece.target)).stem[-80:]]
    if len(piece.text) < 30:
        names.append(piece.text)
    return bool(is_badge) or any(map(_DECORATION.fullmatch, names))


def _name(target: str) -> str:
    """Without the query, which can hold a token, and the folders, which can name a person."""
    return re.split(r"(?i)[/\\]|%5C", re.split(r"[?#]", target)[0])[-1]
