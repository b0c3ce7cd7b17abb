import re

import pytest

from bench import papers as bench
from sources.arxiv.latex.prelude import STRUCTURAL

DEFINED = re.compile(r"\\(?:newcommand\*?|def|DeclareMathOperator\*?)\s*\{?(\\[a-zA-Z]+)")


@pytest.fixture(scope="module")
def documents():
    if bench.papers() == [bench.SAMPLE]:
        pytest.skip("INTERLEAVE_TEST_DATA holds no papers folder")
    return {folder: bench.read(folder) for folder in bench.papers()}


def test_every_picture_is_found(documents):
    for folder, document in documents.items():
        expected = bench.expected_pictures(folder)
        assert expected
        assert expected <= bench.our_pictures(document)


def test_citing_paragraphs_are_linked(documents):
    linked = [found for each in documents.items() for _, found in bench.links(*each)]
    assert sum(linked) / len(linked) >= 0.98


def test_no_macro_of_a_papers_own_is_left(documents):
    for folder, document in documents.items():
        own = set(DEFINED.findall(bench.printed_source(folder))) - STRUCTURAL
        printed = [block.text for block in document.blocks if block.kind != "code"]
        text = " ".join(
            printed + [each.caption for each in document.figures] + [*document.warnings]
        )
        assert not own & set(re.findall(r"\\[a-zA-Z]+", re.sub(r"`[^`]*`", "", text))), folder.name
