"""The one sentence splitter."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.sentences import sentences


@pytest.mark.parametrize(
    "text",
    [
        "It is 5 N.| So it moves.| $x$ grows (a lot.)| Does it?| (a) Yes.",
        "Step 1. Ask J. Smith, e.g. Ada, or see Fig. 2.",
        "We get $x = 1. Y = 2.$| It costs \\$5.| It is $5$ N.| Stop.",
        "水开了。|他说：“好！”|真的吗？！|“是。”，她说。",
    ],
)
def test_where_sentences_end(text):
    assert sentences(text.replace("|", "")) == [each.strip() for each in text.split("|")]


@given(st.text("aA1 .?$\\()。”\n"))
def test_nothing_is_lost(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
