"""How many tokens a prompt has, without the model's tokenizer."""

import json
import string
import struct
from functools import lru_cache
from math import ceil
from unicodedata import normalize

from interleave.models.settings import ModelSettings
from schemas.models import ChatRequest, Picture

# Some chat templates add a system prompt of their own.
_TEMPLATE = 600
_TURN = 16
# For a picture and each 512-pixel tile: the most that any known model counts, by far.
_PICTURE, _TILE = 2833, 5667
_USUAL_PICTURE = 1500
_BYTES_IN_A_SHORT_TOKEN = 3


def _marking(marked: str, neutral: str = "") -> bytes:
    """A table for `bytes.translate`: x for the marked, - for the neutral and . for the rest."""
    characters = map(chr, range(256))
    return "".join(
        "x" if it in marked else "-" if it in neutral else "." for it in characters
    ).encode()


_LETTERS = string.ascii_letters + "".join(map(chr, range(128, 256)))
# Each makes "x." the end of one kind of piece, five times as fast as a pattern would find them.
# A sign before a word may share its token.
_PIECE_ENDS = _marking(_LETTERS), _marking(string.digits), _marking(string.punctuation, _LETTERS)


def most_prompt_tokens(request: ChatRequest) -> int:
    """No token is shorter than a byte. Some servers put the schema in the prompt."""
    pictures = sum(_most_in_picture(each) for turn in request.messages for each in turn.pictures)
    return _TEMPLATE + _TURN * len(request.messages) + _bytes(request) + pictures


def paced_tokens(request: ChatRequest, settings: ModelSettings) -> int:
    """As providers count for their rate limits: a guess at the prompt, and the reply's limit."""
    pictures = sum(len(message.pictures) for message in request.messages)
    prompt = _bytes(request) // _BYTES_IN_A_SHORT_TOKEN + _USUAL_PICTURE * pictures
    return prompt + request.max_tokens + settings.reasoning_tokens


def fewest_prompt_tokens(request: ChatRequest) -> int:
    return sum(fewest_tokens(message.content) for message in request.messages)


@lru_cache(maxsize=1024)  # A prompt is counted again when its reply comes.
def fewest_tokens(text: str) -> int:
    """Its words, numbers and runs of signs. Common tokenizers split at least this finely."""
    data = text.encode() + b" "
    return sum(data.translate(table).count(b"x.") for table in _PIECE_ENDS)


def _bytes(request: ChatRequest) -> int:
    schema = len(json.dumps(request.json_schema)) if request.json_schema else 0
    schema += sum(len(json.dumps(tool)) for tool in request.tools)
    schema += sum(_text_bytes(each.call.arguments) for each in request.messages if each.call)
    return schema + sum(_text_bytes(message.content) for message in request.messages)


def _text_bytes(text: str) -> int:
    if text.isascii():
        return len(text)
    # A tokenizer may normalise first, which makes ½ three characters.
    return max(len(text.encode()), len(normalize("NFKD", text).encode()))


def _most_in_picture(picture: Picture) -> int:
    width, height = struct.unpack_from(">II", picture.png, 16)
    return _PICTURE + _TILE * int(ceil(width / 512) * ceil(height / 512))
