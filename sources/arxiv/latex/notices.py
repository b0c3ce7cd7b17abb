"""The terms that a paper states, in words or through its class and packages."""

import re
from collections.abc import Iterable
from itertools import chain

from sources.arxiv.latex.lexer import CODE, INLINE_CODE, LITERAL
from sources.licences import licence_of_text
from sources.notices import FRAME, Notice, Passage, excerpt, notices_in

_SIGNS = {
    **dict.fromkeys(("\\copyright", "\\textcopyright"), "©"),
    **dict.fromkeys(("\\\\", "\\thanks", "\\footnote", "\\footnotetext", "\\IEEEpubid"), "\n"),
    **dict.fromkeys(("~", "\\ ", "\\,"), " "),
    "\\par": "\n\n",
}
_SECTIONS = ("\\section", "\\chapter")
_BACK_MATTER = ("\\appendix", "\\bibliography", "\\printbibliography")
# With `rightsretained` or `none`, the terms are the authors' to give elsewhere.
_ACM = re.compile(r"\\setcopyright\{(?!rightsretained|none|cc\b)\w+\}")
_ACM_COMMONS = re.compile(r"\\setcctype(?:\[([\d.]+)\])?\{([\w-]+)\}")
_DOCLICENSE = re.compile(r"\\usepackage\[([^\]]*)\]\s*\{doclicense\}")
_ICON = re.compile(r"\\cc(by(?:nc|nd|sa)*)(?:eu|jp)?\b")


def stated_terms(files: Iterable[list[str]], whole: list[str]) -> tuple[list[Notice], str]:
    """With the excerpt for a model. `files` are the tokens of each file, the main one first."""
    found: list[Notice] = []
    passages: list[Passage] = []
    for place, tokens in enumerate(files):
        tokens = [each for each in tokens if each[0] not in (CODE, INLINE_CODE)]
        found += _commanded("".join(tokens))
        start = next((at for at, each in enumerate(tokens) if each in _SECTIONS), len(tokens))
        # An included file with no heading may be a title page, or the rest of a section.
        front, body = _words(tokens[:start]), _words(tokens[start:])
        is_front = not place or len(front) < 2 * FRAME
        passages += [Passage(each, is_front) for each in front.split("\n\n")]
        passages += [Passage(each, False) for each in body.split("\n\n")]
    # Its last words stand before the references, and any appendix has an end of its own.
    last = next((at for at, each in enumerate(whole) if each in _BACK_MATTER), len(whole))
    ends = (_ending(whole[:at]).split("\n\n") for at in (last, len(whole)))
    closing = [Passage(each) for each in dict.fromkeys(chain(*ends))]
    # There, papers mostly give the licences of their code and data.
    found += (each._replace(is_sure=False, is_doubt=True) for each in notices_in(closing))
    passages = [each for each in passages if each.text.strip()]
    return found + notices_in(passages), excerpt(passages + closing)


def _ending(tokens: list[str]) -> str:
    printed = [each for each in tokens[-FRAME:] if each[0] not in (CODE, INLINE_CODE)]
    return _words(printed)[-FRAME:]


def _commanded(source: str) -> list[Notice]:
    names = ["proprietary"] if _ACM.search(source) else []
    names += [f"CC {kind} {version or '4.0'}" for version, kind in _ACM_COMMONS.findall(source)]
    if "\\setcopyright{cc}" in source and not names:
        names.append("CC BY 4.0")
    for options in _DOCLICENSE.findall(source):
        given = dict(re.findall(r"(\w+)\s*=\s*\{?([\w.-]+)", options))
        names.append(" ".join(given.get(key, "") for key in ("type", "modifier", "version")))
    stated = [Notice(licence_of_text(name) or "unknown", is_sure=True) for name in names]
    icons = (licence_of_text(f"CC {kind}") for kind in _ICON.findall(source))
    return stated + [Notice(each, is_sure=False) for each in icons if each]


def _words(tokens: list[str]) -> str:
    return "".join(map(_word, tokens))


def _word(token: str) -> str:
    if token in _SIGNS:
        return _SIGNS[token]
    return " " if token[0] in "\\{}" else token.removeprefix(LITERAL).replace("\n", " ")
