"""The tagged text format of the shards: each step starts a line with its tag."""

import re
from collections.abc import Iterable
from hashlib import sha256
from typing import cast, get_args

from schemas.chain import Chain, Step, Tag

_TAG = rf"\[(?:{'|'.join(get_args(Tag))})\]"
_STEP_START = re.compile(rf"\n(?={_TAG})")
_STEP = re.compile(rf"({_TAG}) ?(.*)", re.DOTALL)
_LITERAL_TAG = re.compile(_TAG)
_ESCAPED_TAG = re.compile(rf"\\(?={_TAG})")

# What a tokenizer or a trainer would read as a special token or a placeholder.
_NAMES = """
    image img video audio bbox ref-object cot-process start-image global-img row_\\d+_col_\\d+
    think seed:\\w+ answer tool_(?:call|response)s?
    s unk pad bos eos eod sep sop eop cls mask extra_id_\\d+ unused\\d+ loc\\d{4}
    (?:start|end|beginning)_of_\\w+ (?:image|video|audio|fim|jupyter|issue|commit)_\\w+
    fake_token_around_image repo_?name file_sep filename gh_stars empty_output SYS
    (?:IMG|IMAGE|VIDEO|AUDIO)_\\w+ box quad ref point image_id slice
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


def escaped(text: str) -> str:
    """A tag inside a step's text gets a backslash, so that it cannot start a step."""
    return _LITERAL_TAG.sub(r"\\\g<0>", text)


def unescaped(text: str) -> str:
    return _ESCAPED_TAG.sub("", text)


def to_tagged(steps: Iterable[Step]) -> str:
    lines = []
    for step in steps:
        text = escaped(step.text)
        lines.append(f"[IMAGE] <{text}>" if step.tag == "IMAGE" else f"[{step.tag}] {text}")
    return "\n".join(lines)


def text_hash(steps: Iterable[Step]) -> str:
    """Pictures belong to this, so a changed chain has none."""
    return _hash(to_tagged(steps))


def review_key(chain: Chain) -> str:
    """Reviewers' verdicts belong to this. They judge the short answer too, which exports ship."""
    return _hash(to_tagged(chain.steps) + (f"\0{chain.answer}" if chain.answer else ""))


def _hash(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:32]


def parse_tagged(tagged: str) -> list[tuple[Tag, str]]:
    """The inverse of `to_tagged`: each step's tag and text."""
    steps = []
    for piece in _STEP_START.split(tagged):
        match = _STEP.fullmatch(piece)
        if not match:
            raise ValueError(f"tagged text must start with a tag, not {piece[:30]!r}")
        tag, text = cast(Tag, match[1][1:-1]), unescaped(match[2])
        bracketed = tag == "IMAGE" and text.startswith("<") and text.endswith(">")
        steps.append((tag, text[1:-1] if bracketed else text))
    return steps


def defused(text: str) -> str:
    """`<image>` becomes `<image >`, which means the same to a reader, in markup and in code."""
    return _CONTROL.sub(r"\g<0> ", text)


def is_control(token: str) -> bool:
    return bool(_CONTROL.match(token))
