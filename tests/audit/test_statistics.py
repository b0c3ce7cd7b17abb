from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bench.audit.coverage import MIXES, coverage
from interleave.audit.batches import allocate, draw
from interleave.audit.intervals import Stratum, binomial, difference, stratified
from interleave.storage.corpus import Summary


def chains(**sizes):
    names = [(f"{source}:{n}", source) for source, size in sizes.items() for n in range(size)]
    return [Summary(at, *name, "accepted", "", "", "", None, "") for at, name in enumerate(names)]


def drawn(population, size=200, seed=0):
    return [each.id for each in draw(population, lambda each: each.source, size, seed).chains]


def test_a_batch_is_stratified_from_its_first_chains_and_a_small_source_gets_its_ten():
    names = drawn(chains(a=6000, b=3000, c=40, d=3))
    assert Counter(name[0] for name in names) == {"a": 125, "b": 62, "c": 10, "d": 3}
    assert {name[0] for name in names[:4]} == set("abcd")


def test_a_batch_depends_on_its_seed_and_not_on_places():
    population = chains(a=900, b=400)
    assert drawn(population) == drawn(population[::-1]) != drawn(population, seed=1)
    assert set(drawn(population, 50)) < set(drawn(population))


@given(st.dictionaries(st.text(max_size=2), st.integers(1, 500), max_size=6), st.integers(0, 300))
def test_an_allocation_fills_the_batch_and_overdraws_no_stratum(populations, size):
    counts = allocate(populations, size)
    assert sum(counts.values()) == min(size, sum(populations.values()))
    assert all(counts[name] <= populations[name] for name in counts)
    assert size < len(counts) or all(counts.values())


def test_an_oversampled_source_counts_by_its_population():
    assert stratified([Stratum(9900, 100, 100), Stratum(100, 100, 0)]).value == 0.99


def test_the_interval_is_honest_at_its_edges():
    perfect = stratified([Stratum(115_000, 200, 200)])
    assert (perfect.low, perfect.high) == (pytest.approx(0.025 ** (1 / 200), abs=1e-4), 1)
    census = stratified([Stratum(9, 9, 6)])
    assert census.low == census.value == census.high
    unseen = stratified([Stratum(10, 10, 10), Stratum(30, 0, 0)])
    assert (unseen.low, unseen.high) == (0.25, 1)
    assert stratified([Stratum(30, 0, 0)]) is None


@pytest.mark.parametrize("populations", MIXES.values(), ids=MIXES)
def test_the_interval_covers_the_truth(populations):
    for rates in [0.995] * 5, [0.9, 1, 0.5, 1, 0.8], [1, 0.8, 1, 0.5, 1]:
        ours, width, _ = coverage(populations, rates[: len(populations)], 200, 600)
        assert ours > 0.93 and width < 0.12


def test_a_difference_is_clear_only_if_it_is_large():
    assert difference(binomial(190, 200), binomial(150, 200)).low > 0.1
    assert difference(binomial(184, 200), binomial(180, 200)).low < 0
