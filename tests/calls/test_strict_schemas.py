"""Every reply schema keeps to the rules and limits of OpenAI's strict mode."""

from copy import deepcopy

import pytest
from jsonschema import Draft202012Validator
from openai.lib._pydantic import _ensure_strict_json_schema

from interleave.calls import probing
from interleave.drawing.reading import spec_schema
from interleave.rendering.asking import Prompts
from tests.rendering.runs import chain

KEYWORDS = {"type", "enum", "anyOf", "$ref", "$defs", "minimum", "maximum"}
KEYWORDS |= {"properties", "required", "additionalProperties", "items", "minItems", "maxItems"}


def several_specs():
    drawn = chain("one", "A tree.", "Another.").chain
    return Prompts(1).specs(drawn, {1: "", 3: ""}, {}, scenes=True).json_schema


SCHEMAS = {
    "probe": lambda: probing.SCHEMA,
    "spec": spec_schema,
    "spec without scenes": lambda: spec_schema(False),
    "several specs": several_specs,
}


def nodes(node, root, level=1):
    """Every schema that is reached, through references too, with its level of nesting."""
    yield node, level
    if "$ref" in node:
        yield from nodes(root["$defs"][node["$ref"].removeprefix("#/$defs/")], root, level)
    for choice in node.get("anyOf", ()):
        yield from nodes(choice, root, level)
    for inner in [*node.get("properties", {}).values(), *filter(None, [node.get("items")])]:
        yield from nodes(inner, root, level + 1)


@pytest.mark.parametrize("name", SCHEMAS)
def test_openai_would_accept(name):
    schema = SCHEMAS[name]()
    Draft202012Validator.check_schema(schema)
    copy = deepcopy(schema)
    assert _ensure_strict_json_schema(copy, path=(), root=copy) == schema
    assert schema["type"] == "object" and "anyOf" not in schema

    found = list(nodes(schema, schema))
    for node, level in found:
        assert node.keys() <= KEYWORDS and level <= 10
        assert "type" in node or node.keys() in ({"anyOf"}, {"$ref"})
        assert (node.get("type") == "array") == ("items" in node)
    names = [name for node, _ in found for name in node.get("properties", ())]
    distinct = {id(node): node for node, _ in found}.values()
    values = [str(value) for node in distinct for value in node.get("enum", ())]
    assert len(names) <= 5000 and len(values) <= 1000
    assert sum(map(len, names + values)) <= 120_000
