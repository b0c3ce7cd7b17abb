"""Licence classes. Two classes never share a shard."""

import re
from typing import Literal

LicenceClass = Literal["open", "share-alike", "non-commercial", "restricted"]
DERIVABLE: tuple[LicenceClass, ...] = ("open", "share-alike", "non-commercial")

_VERSION = r"(-\d\.\d)?"
_CLASSES: dict[LicenceClass, str] = {
    "open": rf"CC-BY{_VERSION}|CC0{_VERSION}|MIT|APACHE-2\.0|BSD-[23]-CLAUSE|ISC|UNLICENSE",
    "share-alike": rf"CC-BY-SA{_VERSION}|GFDL{_VERSION}(-NO-INVARIANTS)?(-ONLY|-OR-LATER)?",
    "non-commercial": rf"CC-BY-NC(-SA)?{_VERSION}",
}


def licence_class(licence: str) -> LicenceClass:
    """Classes an SPDX id. No-derivatives and unknown licences are `restricted`."""
    spdx = "-".join(licence.upper().split())
    return next(
        (name for name, pattern in _CLASSES.items() if re.fullmatch(pattern, spdx)), "restricted"
    )
