import json
import re
import subprocess
import sys
from typing import get_args

import pytest
from llguidance import LLMatcher, LLTokenizer

from bench.common import rows
from interleave.drawing import Scene, SpecError, draw, parse_spec, spec_prompt, spec_schema
from interleave.drawing.marks import NAMES, Style
from interleave.drawing.specs import Spec, Symbol

STRICT = {"type", "enum", "items", "minItems", "maxItems", "anyOf", "$ref"}


def shapes(shape):
    yield shape
    inner = [*shape.get("properties", {}).values(), *shape.get("anyOf", ())]
    for each in [*inner, shape["items"]] if "items" in shape else inner:
        yield from shapes(each)


def test_the_schema_keeps_to_the_strict_subset():
    root = spec_schema()
    named = root.pop("$defs")
    assert root["type"] == "object"
    for shape in (each for top in (root, *named.values()) for each in shapes(top)):
        if "properties" in shape:
            assert shape["required"] == list(shape["properties"])
            assert shape["additionalProperties"] is False
        else:
            assert shape and set(shape) <= STRICT
        if "$ref" in shape:
            assert len(shape) == 1 and shape["$ref"].split("/")[-1] in named


def test_a_grammar_made_from_the_schema_admits_the_examples_and_the_real_specs():
    grammar = LLMatcher.grammar_from_json_schema(spec_schema())
    matcher = LLMatcher(LLTokenizer("byte"), grammar)
    replies = [each.content for each in spec_prompt() if each.role == "assistant"]
    replies += [
        json.dumps({"spec": spec}, ensure_ascii=False)
        for row in rows("drawings.jsonl")
        for spec in row["specs"]
    ]
    for reply in replies:
        matcher.reset()
        assert matcher.consume_tokens(list(reply.encode())) and matcher.is_accepting(), reply
        parse_spec(reply)
    matcher.reset()
    assert not matcher.consume_tokens(list(b'{"spec":{"kind":"python"'))


def test_the_prompt_teaches_every_word_of_the_language():
    taught = set(re.findall(r"\w+", spec_prompt()[0].content))
    kinds = [get_args(kind.model_fields["kind"].annotation)[0] for kind in get_args(Spec)]
    assert {*kinds, *NAMES.values(), *get_args(Style), *get_args(Symbol)} <= taught


def test_scenes_are_offered_only_when_asked_for():
    assert "scene" not in spec_prompt(scenes=False)[0].content
    assert "Scene" not in json.dumps(spec_schema(scenes=False)["properties"])
    scene = '{"spec":{"kind":"scene","prompt":"a harbour"}}'
    assert parse_spec(scene) == Scene(kind="scene", prompt="a harbour")
    with pytest.raises(SpecError, match="image model"):
        draw(scene, "")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ("", "not JSON"),
        ("[" * 11_000, "not JSON"),
        (" " * 13_000, "over 12000 characters"),
        ('{"kind":"script"}', "does not match any"),
        ('{"kind":"diagram","marks":[{"image":"/etc/passwd"}]}', r"marks\[0\]: a mark needs"),
        ('{"kind":"diagram","marks":[{"line":["0,0"]}]}', r"marks\[0\].line.*at least 2"),
        ('{"kind":"plot","x":[0,NaN],"y":[0,1],"marks":[]}', r"x\[1\].*finite"),
        (json.dumps({"kind": "diagram", "marks": [{"dot": "0,0"}] * 61}), "at most 60"),
    ],
    ids=range(8),
)
def test_a_bad_reply_is_told_what_is_wrong(reply, message):
    with pytest.raises(SpecError, match=message):
        parse_spec(reply)


def test_a_backslash_that_json_swallowed_comes_back():
    spec = parse_spec(r'{"kind":"diagram","marks":[{"dot":"0,0","label":"$\theta$"}]}')
    assert spec.marks[0].label == r"$\theta$"


def test_importing_loads_nothing_heavy():
    program = "import sys, interleave.drawing; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
