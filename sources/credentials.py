"""Finds credentials: tokens of a known shape, and secret-looking values of secret names."""

import re

from schemas.document import Document

_TOKEN = re.compile(
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n|[\w-]+: .*\n)*+[A-Za-z0-9+/]{4}[\w+/=\s]*"
    r"|\b(?:(?:AKIA|ASIA)[A-Z0-9]{16}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
    r"|xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|(?:hf|npm)_[A-Za-z0-9]{30,}|[sr]k_(?:live|test)_\w{16,}"
    r"|sk-(?=[\w-]{0,40}\d)[\w-]{20,}|pypi-AgE[\w-]{20,}|eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}"
    r"|hooks\.slack\.com/services/\w+/\w+/\w+)"
)
_IN_URL = re.compile(r"://[^\s:/@]{0,100}:(?P<value>[^\s/@]{3,200})@")
_IN_COMMAND = re.compile(r"\bcurl\b.{0,200}? (?:-u|--user) [\"']?[\w.@-]+:(?P<value>[^\s\"'`]{4,})")
_IN_HEADER = re.compile(
    r"(?:(?i:authorization)[\"'*`]*\s*[:=|][\s\"'*`]*(?i:bearer|basic|token|api-?key)\s+`?"
    r"(?![A-Z]?[a-z-]{1,15}\b(?![.\w-]\w)|[A-Z_]+\b)"
    r"|\b(?:Bearer|Basic) (?=[\w.+/=-]{16})(?=[\w.+/=-]{0,40}[\d=]))"
    r"(?P<value>[\w.+/=~-]{5,}[\w=])"
)
_NAMES = (
    r"pass(?:word|wd|phrase)|pwd|secret|token|session(?:_?id)?(?==)"
    r"|(?:api|access|secret|private|account|signing)[ _-]?key|密码|口令|密钥|令牌"
)
_IN_PROSE = re.compile(
    rf"(?P<name>{_NAMES})[\"'`]?(?P<sign> *(?:[:=：|]|是|为) *| (?:is|was) (?:set to )?"
    r"|(?<=--password) )"
    r"(?P<quote>[\"'`“‘]?)(?P<value>(?:\\\$|(?![\"'`(){}\[\],;<>|\\$])[!-~]){4,500})(?![(\[{\\])",
    re.I,
)
# Such as `SHA-256`, `base64-encoded` and `8-64`.
_TERM = re.compile(
    r"(?:sha|aes|rsa|utf|base|md|pbkdf|argon|hs|rs|ed|u?int)-?\d[\w-]{0,12}|\d{1,4}[-+][\w-]{0,12}"
    r"|[a-z]+-[a-z]+(?:-[a-z]{1,4})?|[a-z]+[.-][a-z]+/[\w./-]+",
    re.I,
)
_DESCRIBES = re.compile(
    r"(?i)[a-z]{2,9}(?:ed|al|ing|ble|ory|ive|ion|less|text|bytes)|boolean|unknown"
)
_GONE = "[credential]"
_ASSIGNED = re.compile(
    r"(?P<name>pass(?:word|wd|phrase)|pwd|secret|token|(?:api|access|secret|private|account)[_-]?key)"
    r"""["']?\]?(?: *: *[\w&]+| +string)? *(?::=|=>|[:=]) *"""
    r"""(?:b?(?P<quote>["'`])(?P<quoted>[^"'`\n]{4,500})(?P=quote)"""
    r"""|(?P<bare>[^\s"'`(){}\[\],;&]{6,500})(?=[\s&"'`]|$))""",
    re.I,
)
_PLACEHOLDER = re.compile(
    r"^[\\$<{%*\[]|\$[{(]|\{\w*\}|\.\.\.|…|(.)\1{3}|your|example|placeholder|redacted|change.?me"
    r"|dummy|^(my|the|some)?[_-]?(pass(word|wd)?|pwd|secret|token|string|value)$",
    re.I,
)
_NAME = re.compile(r"[A-Za-z_&*./:-]+(\d{1,2}[_./-][\w./-]*)?|[\w.]*[a-z]\.[A-Za-z_][\w.]*")


def holds_credentials(code: str) -> bool:
    values = (
        match["value"]
        for each in (_IN_URL, _IN_HEADER, _IN_COMMAND)
        for match in each.finditer(code)
    )
    return (
        _TOKEN.search(code) is not None
        or any(not _PLACEHOLDER.search(value) for value in values)
        or any(map(_is_secret, _ASSIGNED.finditer(code)))
    )


def without_secrets(document: Document) -> Document:
    """Its text loses only the credentials. A textbook's passwords are its problems' data."""
    clean = redacted if document.is_narrative else _without_tokens
    blocks = [each.model_copy(update={"text": clean(each.text)}) for each in document.blocks]
    figures = [
        each.model_copy(update={x: clean(getattr(each, x)) for x in ("caption", "description")})
        for each in document.figures
    ]
    before = (*document.blocks, *document.figures)
    count = sum(old != new for old, new in zip(before, (*blocks, *figures), strict=True))
    warnings = [f"Credentials are left out of {count} of its paragraphs."] if count else []
    return document.model_copy(
        update={
            "title": clean(document.title),
            "attribution": clean(document.attribution),
            "answer": document.answer and clean(document.answer),
            "blocks": tuple(blocks),
            "figures": tuple(figures),
            "warnings": (*document.warnings, *warnings),
        }
    )


def _without_tokens(text: str) -> str:
    return _TOKEN.sub(_GONE, text)


def redacted(text: str) -> str:
    text = _without_tokens(text)
    text = _IN_URL.sub(lambda m: m[0] if _PLACEHOLDER.search(m["value"]) else "://", text)
    # Plain words are found several times as fast as these patterns, and most text has none.
    lowered = text.lower()
    has_header = any(word in lowered for word in ("authorization", "bearer ", "basic ", "curl"))
    for pattern in (_IN_HEADER, _IN_COMMAND) if has_header else ():
        text = pattern.sub(lambda m: m[0] if _PLACEHOLDER.search(m["value"]) else _cut(m), text)
    if re.search(_NAMES, lowered):
        text = _IN_PROSE.sub(lambda m: _cut(m) if _is_told(m) else m[0], text)
    return re.sub(r"`[^`]+`", lambda m: _GONE if holds_credentials(m[0]) else m[0], text)


def _cut(match: re.Match[str]) -> str:
    """The full stop after a value is the sentence's."""
    stops = match["value"][len(match["value"].rstrip(".")) :]
    return match.string[match.start() : match.start("value")] + _GONE + stops


def _is_told(match: re.Match[str]) -> bool:
    """Whether prose gives a secret, and does not only speak of one: `password: at least 8`."""
    value, sign = match["value"].rstrip(".:?"), match["sign"]
    is_password = match["name"].lower().startswith(("pass", "pwd", "密码", "口令"))
    if _PLACEHOLDER.search(value) or "://" in value or len(value) < (4 if is_password else 8):
        return False
    if _TERM.fullmatch(value) and " " in sign:
        return False
    if not _NAME.fullmatch(value):
        return is_password or not value.isdecimal() or len(value) >= 12
    # Only letters are left, which may be a word, or the name of something else.
    if re.search(r"(?i)pass|secret|token|key|[./:]", value):
        return False
    if sign == "=" or (is_password and match["quote"] not in ("", "`")):
        return True
    goes_on = value == match["value"] and re.match(r"`? [a-z]", match.string[match.end() :])
    is_given = sign.strip() in (":", "：", "=") and not goes_on and not _DESCRIBES.fullmatch(value)
    return is_given and len(value) >= (
        7 if is_password or re.search("[a-z][A-Z]{2}", value) else 16
    )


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
