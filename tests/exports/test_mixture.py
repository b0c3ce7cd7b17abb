import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.errors import InterleaveError
from schemas.mixture import MixtureSettings, mix, parse_shares

COUNTS = {"openstax": 600, "arxiv": 300, "decisions": 100}
ROWS = [(f"{source}:{n}", source, 10) for source, count in COUNTS.items() for n in range(count)]


def mixed(**settings):
    mixture = mix(iter(ROWS), MixtureSettings(**settings))
    return [each.tokens for each in mixture.portions], mixture.notes


@pytest.mark.parametrize(
    ("settings", "arxiv_decisions_openstax", "note"),
    [
        ({}, [3000, 1000, 6000], None),
        ({"max_tokens": 1000}, [300, 100, 600], None),
        ({"max_tokens": 20_000}, [3000, 1000, 6000], "short of the budget of 20,000"),
        ({"shares": {"decisions": 0}}, [3000, 0, 6000], None),
        ({"shares": {"decisions": 0.25}}, [1000, 1000, 2000], "decisions has 1,000 tokens"),
        ({"shares": {"decisions": 0.25}, "max_tokens": 400}, [100, 100, 200], None),
        (
            {"shares": {"decisions": 0.25}, "max_tokens": 8000},
            [1000, 1000, 2000],
            "decisions has 1,000 tokens, short of the 2,000",
        ),
        (
            {"shares": {"arxiv": 0.5, "openstax": 0.5}, "max_tokens": 200},
            [100, 0, 100],
            "decisions is left out",
        ),
        ({"shares": dict.fromkeys(COUNTS, 0.33), "max_tokens": 300}, [100, 100, 100], None),
    ],
)
def test_shares_hold_and_a_shortfall_is_named(settings, arxiv_decisions_openstax, note):
    tokens, notes = mixed(**settings)
    assert tokens == arxiv_decisions_openstax
    assert note in "".join(notes) if note else not notes


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["arxv=0.2"], "the sources are: arxiv, decisions, openstax"),
        (["arxv=0"], "unknown source arxv"),
        (["arxiv=20"], "from 0 to 1"),
        (["arxiv=nan"], "from 0 to 1"),
        (["arxiv=70%", "openstax=0.7"], "add up to 1.4"),
        (["arxiv=0.1", "openstax=0.1", "decisions=0.1"], "add up to 0.3"),
        (["arxiv"], "looks like"),
        (["arxiv=0.1", "arxiv=0.2"], "twice"),
    ],
)
def test_bad_shares_are_refused(options, message):
    with pytest.raises(InterleaveError, match=message):
        mixed(shares=parse_shares(options))


@given(
    st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 10**6)), max_size=30),
    st.integers(1, 10**7),
)
def test_the_choice_ignores_order_and_keeps_to_the_budget(drawn, budget):
    rows = [(str(n), source, tokens) for n, (source, tokens) in enumerate(drawn)]
    assert len(mix(rows, MixtureSettings()).ids) == len(rows)
    mixture = mix(rows, MixtureSettings(max_tokens=budget))
    assert mixture == mix(reversed(rows), MixtureSettings(max_tokens=budget))
    assert sum(tokens for name, _, tokens in rows if name in mixture.ids) <= budget
