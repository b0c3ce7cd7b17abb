"""Reads the SPDX id out of a licence file, or out of a sentence that states a licence."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from schemas.licence import LicenceClass, licence_class
from sources.paths import inside
from sources.texts import encoding_of

_FILE = re.compile(
    r"((un|mit[-_])?licen[cs]e([-_.](mit|apache|bsd|cc|docs?|text|code|[al]?gpl|\d)[\w.-]*)?|copying)"
    r"(\.(md|markdown|txt|rst|adoc))?",
    re.I,
)
_MAX_CHARACTERS = 100_000

# Every pattern reads lowered text in which each run of punctuation and space is one space.
_TERM = r"(?:non ?commercial|no ?deriv\w*(?: works)?|share ?alike|nc|nd|sa)"
_CREATIVE_COMMONS = re.compile(
    rf"\b(?:(?:creative commons|cc) (?:attribution|by)|creativecommons org licenses by"
    rf"|attribution(?=(?: {_TERM})* \d \d (?:international|unported|generic)))"
    rf"((?: {_TERM})*)(?: licen[cs]e)?(?: (?:version |v)?([1-4] [05]))?\b"
)
_TERMS = {"NC": r"nc\b|non", "ND": r"nd\b|no ?deriv", "SA": r"sa\b|share"}
_BSD = "redistribution and use in source and binary forms"
_SIGNATURES = {
    "Apache-2.0": r"apache (software )?(licen[cs]e )?(version |v)?2 0",
    "MIT": r"permission is hereby granted free of charge to any person obtaining a copy of this"
    r" software .{0,60}to deal in the software without restriction|\bmit licen[cs]e",
    "BSD-4-Clause": _BSD + r".{0,900}all advertising materials",
    "BSD-3-Clause": _BSD + r".{0,900}to endorse or promote|bsd 3 clause|3 clause bsd",
    "BSD-2-Clause": _BSD + r"|bsd 2 clause|2 clause bsd",
    "ISC": r"distribute this software for any purpose with or without fee is hereby granted"
    r" provided|\bisc licen[cs]e",
    "Unlicense": r"free and unencumbered software released into the public domain",
    "CC0-1.0": r"\bcc0\b|creativecommons org publicdomain zero",
    "MPL-2.0": r"mozilla public licen[cs]e (version |v ?)?2 0",
    "EPL-2.0": r"eclipse public licen[cs]e (version |v ?)?2 0",
    "AGPL-3.0-only": r"gnu affero general public licen[cs]e",
    "LGPL-2.1-only": r"gnu lesser general public licen[cs]e version 2 1",
    "LGPL-3.0-only": r"gnu lesser general public licen[cs]e version 3",
    "GPL-2.0-only": r"gnu general public licen[cs]e version 2",
    "GPL-3.0-only": r"gnu general public licen[cs]e version 3",
    "GFDL-1.3-only": r"gnu free documentation licen[cs]e version 1 3",
}
# These quote an open licence and then take part of it back.
_RIDER = re.compile(
    r"commons clause|business source licen|functional source licen|elastic licen"
    r"|server side public licen|enterprise licen|good not evil|(with|following) additional condit"
    r"|modified version of the apache|(non ?commercial|research|academic) (use|purposes?) only"
    r"|\bnot (licen[cs]ed|released|available) under (the|a) "
)


def licence_of_folder(folder: Path) -> str | None:
    """The strictest licence among the folder's licence files. None if one is not recognised."""
    found = []
    for file in licence_files(folder):
        try:
            with file.open(encoding=encoding_of(file), errors="replace") as stream:
                licence = licence_of_text(stream.read(_MAX_CHARACTERS))
        except OSError:
            return None
        if licence is None:
            return None
        found.append(licence)
    return strictest(found) if found else None


def licence_files(folder: Path) -> list[Path]:
    """Tells a folder that states no terms from one whose terms are not recognised."""
    named = (inside(folder, each) for each in _entries(folder) if _FILE.fullmatch(each.name))
    return [file for file in named if file and file.is_file()]


def licence_of_text(text: str) -> str | None:
    """The first licence named, since those of bundled work follow it.

    A stricter Creative Commons licence wins wherever it stands: it is there for the prose.
    """
    words = re.sub(r"[\W_]+", " ", text.lower())
    if _RIDER.search(words):
        return None
    commons = [(each.start(), _commons_id(each)) for each in _CREATIVE_COMMONS.finditer(words)]
    # "CC BY" in passing says less than "CC BY 4.0" further on.
    commons = [
        (start, next((full for _, full in commons if full[:-4] == name), name))
        for start, name in commons
    ]
    named = commons + [
        (match.start(), name)
        for name, pattern in _SIGNATURES.items()
        if (match := re.search(pattern, words))
    ]
    if not named:
        return None
    first = min(named, key=lambda each: each[0])[1]
    return strictest([first, *(name for _, name in commons)])


def strictest(licences: Iterable[str]) -> str:
    """The first of those in the strictest class."""
    return max(licences, key=lambda each: get_args(LicenceClass).index(licence_class(each)))


def _commons_id(match: re.Match[str]) -> str:
    terms = [term for term, pattern in _TERMS.items() if re.search(rf"\b({pattern})", match[1])]
    version = [match[2].replace(" ", ".")] if match[2] else []
    return "-".join(["CC-BY", *terms, *version])


def _entries(folder: Path) -> list[Path]:
    try:
        return sorted(folder.absolute().iterdir())
    except OSError:
        return []
