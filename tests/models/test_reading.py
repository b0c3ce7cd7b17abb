import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interleave.models.reading import json_in, without_reasoning
from tests.models.asking import CITY


def city(text):
    return json.loads(json_in(text, CITY))["city"]


@pytest.mark.parametrize(
    ("written", "answer"),
    [
        ("<think>Hm.</think>\n\nParis", "Paris"),
        ("Hm, Lyon?\n</think>\n\nParis", "Paris"),
        ("Hm.</think>Paris", "Paris"),
        ("[THINK]Hm.[/THINK]Paris", "Paris"),
        ("<thought>Hm.</thought>Paris", "Paris"),
        ("<think>It never ends", ""),
        ("<think>Hm.</think>Close it with </think>", "Close it with </think>"),
    ],
)
def test_reasoning_is_taken_off(written, answer):
    assert without_reasoning(written) == answer


@pytest.mark.parametrize(
    "text", ["It ends at `</think>`.", "It writes <think>so</think> first.", '{"a":"x </think> y"}']
)
def test_a_reply_that_speaks_of_the_tags_is_whole(text):
    assert without_reasoning(text) == text


@pytest.mark.parametrize(
    "written",
    [
        'Here it is:\n```json\n{"city": "Paris"}\n```\nI hope {that} helps.',
        '\ufeff{"city": "Paris"}',
        'Not {"city": "Lyon"} but {"city": "Paris"}, as {"land": "France"} shows.',
        'The shape is {"city": ...}, so: {"city": "Paris"}',
    ],
)
def test_the_object_is_found_in_prose(written):
    assert city(written) == "Paris"


@pytest.mark.parametrize(
    "latex",
    [
        r"$m\neq0$",
        r"$\alpha + \beta$",
        r"\frac{1}{2} \times 3",
        r"$\nu \ne \tau \to \rho$",
        r"\(\theta\, \text{m} \right) \underline{x} \nabla\)",
        r"$\{x\}$ is 5\%",
    ],
)
def test_latex_survives_with_one_backslash_or_two(latex):
    assert city(f'{{"city": "{latex}"}}') == city(json.dumps({"city": latex})) == latex


@pytest.mark.parametrize(
    "text",
    ["a -> b\nu -> v\ne -> f", "x\nless\n\tthen", "$5\nu and $6", "$$\ne^x\n$$", 'é "$a$"\r\nnode'],
)
def test_line_breaks_and_tabs_stay(text):
    assert city(json.dumps({"city": text})) == text


@pytest.mark.parametrize("text", ["Paris", '{"city": "Par', '{"a": oops, "b": {"c": 1}}'])
def test_nothing_is_made_of_a_broken_reply(text):
    assert json_in(text, CITY) == text


@given(st.text(st.characters(exclude_categories=["Cc", "Cs"]) | st.sampled_from('\\nt$"{}')))
def test_sound_json_keeps_its_meaning_in_a_fence(text):
    assert city(f"Sure:\n```\n{json.dumps({'city': text})}\n```") == text


@given(st.lists(st.sampled_from(['{"city":', '"', "\\", "ud800", "}", "[", "1", "$", "n"])))
def test_any_reply_gives_text_that_can_be_stored(parts):
    json_in("".join(parts), CITY).encode()
