"""The whole of five real repositories."""

import re
from collections import Counter

import pytest

import sources

RESIDUE = re.compile(
    r"[\x00-\x08]|\b(See|in|from) [.,](\s|$)|Teacher Support|\[(BL|OL|AL)\]|If you missed"
    r"|\$ -axis|^(Solution|Strategy|Discussion|Significance)\W*$"
)


@pytest.fixture(scope="module")
def documents(books):
    return list(sources.read(sources.parse_source(f"openstax:{books}")))


def test_everything_is_found_once(documents):
    assert Counter(each.form for each in documents) == {"example": 4873, "exercise": 26114}
    assert len({each.id for each in documents}) == len(documents)
    assert {each.licence for each in documents} == {"CC-BY-4.0", "CC-BY-NC-SA-4.0"}
    assert all("openstax.org" in each.attribution for each in documents)


def test_documents_stand_alone(documents):
    whole = [each for each in documents if not each.holes]
    assert len(whole) > 0.985 * len(documents)
    for document in whole:
        labels = {figure.label for figure in document.figures}
        for block in document.blocks:
            assert not RESIDUE.search(block.text), document.id
            assert set(re.findall(r"Figure \d+\b(?!\.\d)", block.text)) <= labels, document.id
        work = [block.text for block in document.blocks if block.part == "solution"]
        assert document.answer is None or all(
            line in "\n".join(work) for line in document.answer.split("\n")
        ), document.id
