"""Reads the SPDX id out of a folder's licence files, or a sentence that states a licence."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple, get_args
from urllib.parse import unquote

from schemas.licence import LicenceClass, licence_class
from sources.paths import inside
from sources.texts import encoding_of

_SCOPE = r"(mit|apache|bsd|cc|[al]?gpl|docs?|text|content|prose|paper|data|images?|figures?|code)"
_ENDING = r"(\.(md|markdown|txt|rst|adoc))?"
_FILE = re.compile(
    rf"((un|{_SCOPE}[-_])?licen[cs]e([-_.]({_SCOPE}|\d)[\w.-]*)?|copying){_ENDING}", re.I
)
_README = re.compile(f"readme{_ENDING}", re.I)
_HOLDER = re.compile(
    r"(?:©|(?:\bcopyright|\(c\))(?=[ :(c)©]*(?:(?-i:[A-Z])[\w.]*,? ){0,3}(?:19|20)\d\d))"
    r"(?:[\W\d_]|\b(?:c|copyright|present|by|the)\b){0,60}+(\w+)",
    re.I,
)
_AUTHORS = {"author", "authors"}
_MAX_CHARACTERS = 100_000

# Every pattern reads lowered text in which each run of punctuation and space is one space.
# A space within a name may be missing, as in "CC-BY-NC4.0" or where a line was broken.
_TERMS = {
    "NC": r"non ?commercial|nc(?=nd|sa|\b)",
    "ND": r"no ?deriv(?:ative)?s?(?: works)?|(?<!\ba)nd(?=nc|\b)",
    "SA": r"share ?alike|sa(?=nc|\b)",
}
_TERM = f"(?:{'|'.join(_TERMS.values())})"
_BETWEEN = r"(?:and|attribution|by|international|unported|generic|public|licen[cs]e|version|v)\b"
_CREATIVE_COMMONS = re.compile(
    rf"\b(?:(?:creative ?commons|cc)(?: licen[cs]e)? ?(?:attribution|by(?={_TERM}|\b)|(?={_TERM}))"
    rf"|(?:creativecommons org|licensebuttons net) (?:licenses|l) by|(?=by n[cd]\b)by"
    rf"|attribution(?= ?{_TERM}| \d \d (?:international|unported|generic)))"
    rf"(?P<rest>(?: ?(?:{_TERM}|{_BETWEEN}|[1-4] [05]\b))*)"
)
_IN_CHINESE = {
    "知识共享": "creative commons",
    "署名": "attribution",
    "非商业性使用": "nc",
    "禁止演绎": "nd",
    "相同方式共享": "sa",
}
_BSD = "redistribution and use in source and binary forms"
_SIGNATURES = {
    "Apache-2.0": r"apache (software )?(licen[cs]e )?(version |v )?2 0",
    "MIT": r"permission is hereby granted free of charge to any person obtaining a copy of this"
    r" software .{0,60}to deal in the software without restriction|\bmit licen[cs]e",
    "BSD-4-Clause": _BSD + r".{0,900}all advertising materials",
    "BSD-3-Clause": _BSD + r".{0,900}to endorse or promote|bsd 3 clause|3 clause bsd",
    "BSD-2-Clause": _BSD + r"|bsd 2 clause|2 clause bsd",
    "ISC": r"distribute this software for any purpose with or without fee is hereby granted"
    r" provided|\bisc licen[cs]e",
    "Unlicense": r"free and unencumbered software released into the public domain",
    "CC0-1.0": r"\bcc (?:0|zero)\b|creativecommons org publicdomain zero",
    "MPL-2.0": r"mozilla public licen[cs]e (version |v ?)?2 0",
    "EPL-2.0": r"eclipse public licen[cs]e (version |v ?)?2 0",
    "AGPL-3.0-only": r"gnu affero general public licen[cs]e",
    "LGPL-2.1-only": r"gnu lesser general public licen[cs]e version 2 1",
    "LGPL-3.0-only": r"gnu lesser general public licen[cs]e version 3",
    "GPL-2.0-only": r"gnu general public licen[cs]e version 2",
    "GPL-3.0-only": r"gnu general public licen[cs]e version 3",
    "GFDL-1.3-only": r"gnu free documentation licen[cs]e version 1 3",
    "GFDL": r"gnu free documentation licen[cs]e|\bgfdl\b",
}
# These quote an open licence and then take part of it back.
_RIDER = re.compile(
    r"commons clause|business source licen|functional source licen|elastic licen"
    r"|server side public licen|enterprise licen|good not evil|(with|following) additional condit"
    r"|modified version of the apache|(research|academic) (use|purposes?) only"
    r"|\bnot (licen[cs]ed|released|available) under (the|a) "
    r"|\bproprietary\b(?! (?:program|software|non free))"
    r"|\bconfidential\b|internal use only"
    r"|\b(?:documentation|docs|text|content|designs?|articles?)(?: \w+){0,12} all rights reserved"
    r"(?! redistribution| permission)"
)
_NOT_FOR_PROFIT = re.compile(r"non ?commercial (use|purposes?) only|not (be used )?for commercial")
# Before the first licence that is named, these show that it is not the work's own.
_BUNDLING = re.compile(
    r"\b(?:third party|3 rd party|bundle[sd]?|vendored|dependenc\w+|(?:may|must|shall) not"
    r"|prohibited|proprietary|no (?:part|permission|licen[cs]e|rights)|written permission)\b"
    r"|\b(?:includes?|contains?|embeds?|incorporates?|uses|portions?|components?)(?: \w+){0,25} $"
)
_LONGEST_PREAMBLE = 300
"""In words. More than a list of owners needs, so it holds terms of its own."""


class Inherited(NamedTuple):
    """The terms of a work that states none of its own."""

    licence: str | None
    holders: frozenset[str] | None = None
    """Those whose work the licence is known to cover. None if it covers anyone's."""

    def covers(self, holders: frozenset[str]) -> bool:
        return bool(holders) and (self.holders is None or holders - _AUTHORS <= self.holders)


def inherited_from(folders: Iterable[Path], declared: str | None) -> Inherited:
    """From the first of the folders with a licence file, or else the user's word.

    A README on the way can only tighten that, since it also names the licences of other work.
    """
    licence, holders, for_prose = declared, None, list[str]()
    for folder in folders:
        for file in _files(folder, _README):
            for_prose += _in_readme(_text(file))
        if files := licence_files(folder):
            licence = licence_of_folder(folder) or "unknown"
            holders = holders_in("\n".join(map(_text, files)))
            break
    return Inherited(licence and strictest([licence, *for_prose]), holders)


def licence_of_folder(folder: Path) -> str | None:
    """The strictest licence among the folder's licence files. None if one is not recognised."""
    found = [_licence_of_file(_text(file)) for file in licence_files(folder)]
    return strictest(filter(None, found)) if found and all(found) else None


def licence_files(folder: Path) -> list[Path]:
    """Tells a folder that states no terms from one whose terms are not recognised."""
    return _files(folder, _FILE)


def terms_files(folder: Path) -> list[Path]:
    """Each file of the folder that may have a say in a licence."""
    return [*licence_files(folder), *_files(folder, _README)]


def holders_in(text: str) -> frozenset[str]:
    """The first word of each name that a copyright line gives."""
    return frozenset(map(str.casefold, _HOLDER.findall(text)))


def licence_of_text(text: str) -> str | None:
    """The first licence named, since those of bundled work follow it.

    A stricter licence for prose wins wherever it stands. None for an open one with a rider.
    """
    words = _words(text)
    named = _named(words)
    if not named:
        return None
    licence = strictest([named[0][1], *_for_prose(named)])
    # The GNU licences themselves speak of proprietary work.
    own = re.split("gnu general public|the purpose of this license is to make a manual", words)[0]
    kind = licence_class(licence)
    has_rider = _RIDER.search(own) or (kind != "non-commercial" and _NOT_FOR_PROFIT.search(own))
    return None if kind != "restricted" and has_rider else licence


def unbroken(text: str) -> str:
    """Without the hyphens that end lines, some of which break a word."""
    return re.sub(r"[-‐](?<=[A-Za-z].)\s+(?=[a-z]|[A-Z]{2})|\xad(?<=[A-Za-z].)\s*", "", text)


def _licence_of_file(text: str) -> str | None:
    """A file that opens with terms of its own is not under a licence that it goes on to name."""
    words = _words(text)
    preamble = words[: min(_named(words), default=(0, ""))[0]]
    if _BUNDLING.search(preamble) or len(preamble.split()) > _LONGEST_PREAMBLE:
        return None
    return licence_of_text(text)


def _words(text: str) -> str:
    text = unbroken(unicodedata.normalize("NFKC", text)).lower()
    for chinese, english in _IN_CHINESE.items():
        text = text.replace(chinese, f" {english} ")
    return " ".join(re.findall(r"[a-z]+|\d+", text))


def _named(words: str) -> list[tuple[int, str]]:
    """Each licence after its place, in order."""
    commons = [(each.start(), _commons_id(each)) for each in _CREATIVE_COMMONS.finditer(words)]
    # "CC BY" in passing says less than "CC BY 4.0" further on.
    full = {name[:-4]: name for _, name in reversed(commons) if name[-1].isdigit()}
    others = [
        (match.start(), name)
        for name, pattern in _SIGNATURES.items()
        if (match := re.search(pattern, words))
    ]
    named = [(start, full.get(name, name)) for start, name in commons] + others
    return sorted(named, key=lambda each: each[0])


def _for_prose(named: Iterable[tuple[int, str]]) -> list[str]:
    return [name for _, name in named if name.startswith(("CC-", "GFDL"))]


def strictest(licences: Iterable[str]) -> str:
    """The first of those in the strictest class."""
    return max(licences, key=lambda each: get_args(LicenceClass).index(licence_class(each)))


def _commons_id(match: re.Match[str]) -> str:
    terms = [term for term, pattern in _TERMS.items() if re.search(pattern, match["rest"])]
    version = [each.replace(" ", ".") for each in re.findall(r"\d \d", match["rest"])[:1]]
    return "-".join(["CC-BY", *terms, *version])


def _files(folder: Path, names: re.Pattern[str]) -> list[Path]:
    try:
        listed = _listed(folder.absolute(), names, folder.stat().st_mtime_ns)
    except OSError:
        return []
    return [file for each in listed if (file := inside(folder, each)) and file.is_file()]


def _text(file: Path) -> str:
    try:
        with file.open(encoding=encoding_of(file), errors="replace") as stream:
            return stream.read(_MAX_CHARACTERS)
    except OSError:
        return ""


@lru_cache(16)
def _in_readme(text: str) -> list[str]:
    """Its badges spell a licence within an address."""
    return _for_prose(_named(_words(unquote(text))))


@lru_cache(64)
def _listed(folder: Path, names: re.Pattern[str], changed: int) -> list[Path]:
    """Kept until the folder changes, since each of its thousands of papers asks."""
    return sorted(each for each in folder.iterdir() if names.fullmatch(each.name))
