"""The encoding that a TeX file declares, to a package or to its editor."""

import codecs
import re

_DECLARATION = re.compile(
    r"^[^%\n]*?(?:\\(?:usepackage|RequirePackage|documentclass)\s*\[([^\]]*)\]\s*"
    r"\{(?:inputen[cx]|luainputenc|ctex\w*)\}"
    r"|\\(?:begin\s*\{CJK\*?\}(?:\[\w*\])?|(?:XeTeX)?inputencoding|CJKencoding)\s*[{\"]?([\w-]+))"
    r"|^%.{0,40}?\b(?:(?i:TEX\s+encoding)\s*=|coding:)\s*([\w-]+(?: \w+ \d)?)",
    re.M,
)
_CUES = ("inputen", "ctex", "CJK", "coding")
_PYTHONS_NAMES = {
    **dict.fromkeys(("gb", "gbk", "gb2312"), "gb18030"),
    **dict.fromkeys(("bg5", "big5"), "cp950"),
    **dict.fromkeys(("ansinew", "windows latin 1"), "cp1252"),
    **dict.fromkeys(("applemac", "macosroman"), "mac-roman"),
    **dict.fromkeys(("utf8x", "utf8", "utf-8"), "utf-8-sig"),
    "macce": "mac-latin2",
    "isolatin": "latin1",
    "sjis": "cp932",
    "jis": "euc-jp",
    "ks": "cp949",
}
_FAMILIES = ("iso8859", "cp", "mac", "koi8", "gb", "big5", "euc", "shift", "utf-8")
"""Python also has codecs that are no character sets."""


def declared_encoding(text: str) -> str | None:
    """By Python's name for it. Options that name no encoding are passed over."""
    for match in _DECLARATION.finditer(text) if any(cue in text for cue in _CUES) else ():
        for option in (match[1] or match[2] or match[3] or "").lower().split(","):
            name = option.rpartition("=")[2].strip()
            try:
                codec = codecs.lookup(_PYTHONS_NAMES.get(name, name)).name
            except (LookupError, ValueError):
                continue
            if codec.startswith(_FAMILIES):
                return codec
    return None
