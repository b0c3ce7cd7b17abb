"""Finds credentials in code: tokens of a known shape, and secret-looking values of secret names."""

import re
from dataclasses import replace

from sources.design.pieces import Piece

_TOKEN = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n|[\w-]+: .*\n)*+[A-Za-z0-9+/]{4}[\w+/=\s]*"
    r"|\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
    r"|xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|(?:hf|npm)_[A-Za-z0-9]{30,}|[sr]k_(?:live|test)_\w{16,}"
    r"|sk-(?=[\w-]{0,40}\d)[\w-]{20,}|pypi-AgE[\w-]{20,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}"
    r"|hooks\.slack\.com/services/\w+/\w+/\w+)"
)
_IN_URL = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/@]{3,200})@")
_IN_HEADER = re.compile(r"\b(?:Bearer|Basic) (?P<value>(?=[\w.+/=-]{0,40}[\d=])[\w.+/=-]{16,})")
_ASSIGNED = re.compile(
    r"(?P<name>pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|secret|private|account)[_-]?key)"
    r"""["']?\]?(?: *: *[\w&]+| +string)? *(?::=|=>|[:=]) *"""
    r"""(?:b?(?P<quote>["'`])(?P<quoted>[^"'`\n]{4,500})(?P=quote)"""
    r"""|(?P<bare>[^\s"'`(){}\[\],;&]{6,500})(?=[\s&"'`]|$))""",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"^[$<{%*\[]|\$[{(]|\{\w*\}|\.\.\.|…|(.)\1{3}|your|example|placeholder|redacted|change.?me"
    r"|dummy|^(my|the|some)?[_-]?(pass(word|wd)?|pwd|secret|token|string|value)$",
    re.I,
)
_NAME = re.compile(r"[A-Za-z_&*./:-]+(\d{1,2}[_./-][\w./-]*)?|[\w.]*[a-z]\.[A-Za-z_][\w.]*")


def holds_credentials(code: str) -> bool:
    values = (match["value"] for each in (_IN_URL, _IN_HEADER) for match in each.finditer(code))
    return (
        _TOKEN.search(code) is not None
        or any(not _PLACEHOLDER.search(value) for value in values)
        or any(map(_is_secret, _ASSIGNED.finditer(code)))
    )


def screened(piece: Piece) -> Piece:
    """Code must stay verbatim, so it goes whole. Prose loses only the credential."""
    if (piece.kind == "code" and holds_credentials(piece.text)) or holds_credentials(piece.markup):
        return Piece("gap", description="A code block is left out: it holds credentials.")
    if piece.kind == "picture" and holds_credentials(piece.description):
        return replace(piece, kind="gap", description="A picture is left out: it has credentials.")
    if not piece.is_prose:
        return piece
    text = _TOKEN.sub("[credential]", piece.text)
    text = _IN_URL.sub(lambda m: m[0] if _PLACEHOLDER.search(m["value"]) else "://", text)
    text = re.sub(r"`[^`]+`", lambda m: "[credential]" if holds_credentials(m[0]) else m[0], text)
    return replace(piece, text=text)


def _is_secret(assignment: re.Match[str]) -> bool:
    value = assignment["quoted"] or assignment["bare"]
    if _PLACEHOLDER.search(value):
        return False
    is_password = assignment["name"].lower().startswith(("pass", "pwd"))
    if is_password and assignment["quoted"]:
        # Any word can be a password, but a label or the name of a setting is none.
        return not re.search(r"(?i)pass(word|wd)(\b|_)(?![!@#])|\w \w+ \w", value)
    # `secret: tls-certs` and `token = lexer.next` name something else.
    is_long = len(value) >= (6 if is_password else 12)
    return is_long and " " not in value and not _NAME.fullmatch(value)
