"""Keeps source text from reading as a trainer's placeholder or a model's special token."""

import re

_NAMES = """
    image img video audio bbox ref-object cot-process start-image global-img row_\\d+_col_\\d+
    think seed:\\w+ answer tool_(?:call|response)s?
    s unk pad bos eos eod sep sop eop cls mask extra_id_\\d+ unused\\d+ loc\\d{4}
    (?:start|end|beginning)_of_\\w+ (?:image|video|audio|fim|jupyter|issue|commit)_\\w+
    fake_token_around_image repo_?name file_sep filename gh_stars empty_output SYS
""".split()  # noqa: SIM905
_OPENINGS = (
    r"<[|｜][^\s<>]{1,60}(?=>)",
    r"<[\w:]{1,60}\|(?=>)",
    rf"</?(?:{'|'.join(_NAMES)})(?=>)",
    r"\[/?(?:INST|IMG|IMG_BREAK|IMG_END|THINK|SYSTEM_PROMPT|TOOL_CALLS|TOOL_RESULTS)(?=\])",
    r"\[/?(?:AVAILABLE_TOOLS|MODEL_SETTINGS|ARGS|g?MASK)(?=\])",
    r"\{\{(?:idx|content|SYSTEM|QUERY|RESPONSE|ROUND[01])(?=\}\})",
)
_CONTROL = re.compile(f"(?=[<[{{])(?:{'|'.join(_OPENINGS)})")


def as_text(text: str) -> str:
    """`<image>` becomes `<image >`, which means the same to a reader, in markup and in code."""
    return _CONTROL.sub(r"\g<0> ", text)


def is_control(token: str) -> bool:
    return bool(_CONTROL.match(token))
