from itertools import pairwise

import pytest

from interleave.recipes.recipe import Recipe
from interleave.running.selection import select
from interleave.storage.shards import split_of
from schemas.errors import InterleaveError
from sources import SourceSettings
from sources.lots import limit_lot
from tests.sources.arxiv.loopback import DEFAULT
from tests.sources.arxiv.papers import tar, tex, texts, write

A, B, C, D, E = (f"2312.0000{number}" for number in range(1, 6))


def gaps(requests):
    return [later["time"] - earlier["time"] for earlier, later in pairwise(requests)]


def test_papers_are_paced_and_fetched_once(arxiv, tmp_path):
    arxiv.add(A)
    arxiv.add(B, DEFAULT)
    listed = write(tmp_path, {"ids.txt": f"{A}\nhttps://arxiv.org/abs/{B}"}) / "ids.txt"
    first, second = documents = arxiv.read(listed, licence="MIT")
    assert (first.id, first.section, texts(first)) == (f"arxiv:{A}", f"arxiv:{A}", [f"Paper {A}."])
    assert first.attribution == f"On {A}. Emmy Noether. arXiv:{A}. CC-BY-4.0"
    assert "nonexclusive" in second.licence
    assert min(gaps(arxiv.asked("/oai"))) >= 3
    assert min(gaps(arxiv.asked("/src"))) >= 1
    assert arxiv.read(listed, licence="MIT") == documents
    assert len(arxiv.requests) == 4


def test_an_earlier_version_does_not_inherit_the_licence(arxiv):
    arxiv.add(A, versions=2)
    old, new = arxiv.read(f"{A}v1,{A}v2")
    assert (old.licence, new.licence, old.section) == ("unknown", "CC-BY-4.0", new.section)


def test_a_paper_that_cannot_be_had_costs_only_itself(arxiv):
    arxiv.sources |= {B: 403, C: b"%PDF-1.4", D: b"<!DOCTYPE html>"}
    arxiv.add(E)
    *refused, document = arxiv.read(",".join([A, B, C, D, E]))
    for each, word in zip(refused, ("withdrawn", "not public", "PDF", "web page"), strict=True):
        assert word in each.reason
    assert document.licence == "CC-BY-4.0"
    arxiv.add(D)
    assert texts(arxiv.read(D)[0]) == [f"Paper {D}."]


def test_a_block_ends_the_asking(arxiv):
    arxiv.faults = [(403, {}, "")] * 9
    with pytest.raises(InterleaveError, match="403"):
        arxiv.read(f"{A},{B},{C}")
    assert len(arxiv.requests) == 2


def test_retry_after_and_redirects_are_followed(arxiv):
    arxiv.add(A)
    arxiv.faults = [(503, {"retry-after": "40"}, ""), (301, {"location": f"/src/{A}v1"}, "")]
    assert texts(arxiv.read(A)[0]) == [f"Paper {A}."]
    assert gaps(arxiv.requests)[0] >= 40


def test_archives_on_disk_are_read_when_arxiv_is_down(arxiv, tmp_path):
    arxiv.faults = [(503, {}, "")] * 99
    write(tmp_path, {f"arXiv-{name}v1.tar.gz": tar({"a.tex": tex()}) for name in (A, B)})
    for document in arxiv.read(tmp_path):
        assert (document.licence, "503" in document.warnings[0]) == ("unknown", True)
    assert len(arxiv.requests) == 4


def test_the_most_cited_are_counted_among_admitted_licences(arxiv, monkeypatch, cache):
    monkeypatch.setenv("S2_API_KEY", "secret-key")
    arxiv.add(A, citations=5)
    arxiv.add(B, DEFAULT, citations=900)
    arxiv.add(C, "http://creativecommons.org/licenses/by-nc-sa/4.0/", citations=70)
    arxiv.add(D, citations=800, category="cs.CL")
    arxiv.add(E, category="stat.ML cs.CV")
    assert [each.id[6:] for each in arxiv.read("top:2:cs.CV")] == [C, A]
    assert [each.id[6:] for each in arxiv.read("top:9:cs.CV", licence_classes=["open"])] == [A, E]
    assert [each["query"].get("set") for each in arxiv.asked("/oai")] == ["cs:cs:CV", None, None]
    assert {each["path"] for each in arxiv.requests if each["key"]} == {"/paper/batch"}
    assert not any(b"secret" in each.read_bytes() for each in cache.rglob("*") if each.is_file())
    with pytest.raises(InterleaveError, match=r"cs\.XX"):
        arxiv.read("top:2:cs.XX")


def test_keys_stay_out_of_errors(arxiv, monkeypatch):
    monkeypatch.setenv("S2_API_KEY", "secret\nkey")
    arxiv.add(A)
    with pytest.raises(InterleaveError) as error:
        arxiv.read("top:1:cs.CV", citations_url=arxiv.url.replace("//", "//me:secret@"))
    assert "secret" not in str(error.value)


def test_a_limit_fetches_only_the_papers_that_it_keeps(arxiv):
    names = [f"2312.{number:05}" for number in range(1, 200)]
    withdrawn, *ranked = sorted(names, key=lambda each: limit_lot(f"arxiv:{each}"))
    for name in ranked[:5]:
        arxiv.add(name)
    settings = SourceSettings(kind="arxiv", location=",".join(names), **arxiv.urls)
    recipe = Recipe(sources=(settings,), limit=3)
    found = [each.id.removeprefix("arxiv:") for each in select(recipe.admitting(), recipe.limit)]
    assert found == [withdrawn, *sorted(ranked[:3])]
    assert (len(arxiv.asked("/src")), len(arxiv.asked("/oai"))) == (4, 3)
    # The limit and the split once drew the same lots, and so put all of these in validation.
    assert "train" in {split_of(f"arxiv:{name}", 0.05) for name in found[1:]}


def test_a_crowded_service_is_given_time(arxiv):
    arxiv.add(A)
    arxiv.faults = [(429, {}, "")] * 3
    assert texts(arxiv.read(A)[0]) == [f"Paper {A}."]
    assert sum(gaps(arxiv.asked("/src"))) > 100


def test_a_406_is_a_throttle_and_costs_no_paper(arxiv):
    arxiv.add(A)
    arxiv.faults = [(406, {}, "")] * 2
    assert texts(arxiv.read(A)[0]) == [f"Paper {A}."]
    assert sum(gaps(arxiv.asked("/src"))) >= 45
    arxiv.faults = [(406, {}, "")] * 99
    with pytest.raises(InterleaveError, match="406"):
        arxiv.read(f"{B},{C}")
    assert len(arxiv.faults) == 95


def test_a_batch_of_papers_too_new_to_be_cited_ranks_last_until_they_are(arxiv, monkeypatch):
    monkeypatch.setattr("sources.arxiv.ranking._BATCH", 2)
    for name, citations in ((A, 5), (B, 9), (C, 0)):
        arxiv.add(name, citations=citations)
    assert [each.id[6:] for each in arxiv.read("top:3:cs.CV")] == [B, A, C]
    arxiv.citations[C] = 50
    assert [each.id[6:] for each in arxiv.read("top:3:cs.CV")] == [C, B, A]


def test_any_other_400_stops_the_ranking(arxiv):
    arxiv.add(A)
    arxiv.read("top:1:cs.CV")
    arxiv.faults = [(400, {}, '{"error": "Unrecognized or unsupported fields"}')]
    with pytest.raises(InterleaveError, match=r"cannot rank cs\.CV.*400"):
        arxiv.read("top:1:cs.CV")


def test_a_paper_s_own_terms_only_tighten_arxiv_s(arxiv):
    arxiv.add(A)
    arxiv.add(B, DEFAULT)
    arxiv.sources[A] = tar({"main.tex": tex(preamble=r"\setcopyright{acmlicensed}")})
    arxiv.sources[B] = tar({"main.tex": tex("This work is licensed under CC BY 4.0.")})
    first, second = arxiv.read(f"{A},{B}")
    assert (first.licence, "nonexclusive" in second.licence) == ("unknown", True)
