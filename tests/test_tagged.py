from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.chain import Step, Tag
from schemas.licence import licence_class
from schemas.tagged import parse_tagged, to_tagged

TAGS = get_args(Tag)
AWKWARD = st.sampled_from([*(f"[{tag}]" for tag in TAGS), "\n", "\\", "<", ">", " ", "\r", "["])
TEXTS = st.lists(AWKWARD | st.text(max_size=4), max_size=8).map("".join)


@given(st.lists(st.tuples(st.sampled_from(TAGS), TEXTS), min_size=1, max_size=5))
def test_any_steps_parse_back(pairs):
    steps = [Step(id=0, tag=tag, text=text, author="source") for tag, text in pairs]
    assert parse_tagged(to_tagged(steps)) == pairs


def test_the_format():
    steps = [
        Step(id=0, tag="TEXT", text="Print\n[IMAGE] twice.", author="source"),
        Step(id=1, tag="IMAGE", text="x < 2", author="model"),
    ]
    assert to_tagged(steps) == "[TEXT] Print\n\\[IMAGE] twice.\n[IMAGE] <x < 2>"


def test_text_without_a_tag_is_refused():
    with pytest.raises(ValueError, match="must start with a tag"):
        parse_tagged("Hello\n[TEXT] there")


@pytest.mark.parametrize(
    ("licence", "expected"),
    [
        ("CC-BY-4.0", "open"),
        ("cc by 4.0", "open"),
        ("CC-BY-SA-3.0", "share-alike"),
        ("CC-BY-NC-SA-4.0", "non-commercial"),
        ("CC-BY-ND-4.0", "restricted"),
        ("CC-BY-NC-ND-4.0", "restricted"),
        ("unknown", "restricted"),
    ],
)
def test_licence_classes(licence, expected):
    assert licence_class(licence) == expected
