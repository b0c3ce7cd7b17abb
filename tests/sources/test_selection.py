"""Locations, books, chapters, ids and licences."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import sources
from schemas.errors import InterleaveError


@pytest.fixture
def bundle(shelf):
    for name in ("m1", "m2", "m3"):
        shelf.module(name, shelf.markup(), title=f"Section {name}")
    shelf.book("first", {"Sums": ["m1"], "Ratios": ["m2"]})
    shelf.book("second", {"Ratios": ["m2"], "Roots": ["m3"]}, licence="by-nc-sa/4.0")
    return shelf


def ids(documents):
    return [document.id.removeprefix("openstax:") for document in documents]


def test_a_shared_module_is_read_once_under_an_id_that_ignores_the_selection(bundle):
    assert ids(bundle.read()) == ["first:m1:e", "first:m2:e", "second:m3:e"]
    assert ids(bundle.read(books=["second"])) == ["first:m2:e", "second:m3:e"]


def test_chapters_by_number_or_title_and_forms(bundle):
    assert ids(bundle.read(books=["first"], chapters=[2])) == ["first:m2:e"]
    assert ids(bundle.read(chapters=["roots"])) == ["second:m3:e"]
    assert bundle.read(forms=["exercise"]) == []


def test_the_strictest_selected_licence_is_used_with_its_own_credit(bundle):
    shared = bundle.read()[1]
    assert (shared.licence, shared.attribution[:6]) == ("CC-BY-NC-SA-4.0", "Second")
    assert bundle.read(books=["first"])[1].licence == "CC-BY-4.0"


def test_a_declared_licence_only_fills_a_gap(bundle):
    stated = bundle.read(books=["second"], licence="MIT")[0]
    assert stated.licence == "CC-BY-NC-SA-4.0"
    assert "ignored" in stated.warnings[0]
    bundle.book("first", licence=None)
    assert bundle.read()[0].licence == "unknown"
    assert bundle.read(licence="MIT")[0].licence == "MIT"


def test_only_openstax_books_are_credited_to_openstax(bundle):
    assert "OpenStax" not in bundle.read()[0].attribution
    bundle.module("m0", "<section><title>About OpenStax</title></section>")
    bundle.book("first", {"Preface": ["m0", "m1"]})
    assert bundle.read()[0].attribution.endswith("https://openstax.org/details/books/first")


def test_a_folder_of_repositories_keeps_the_ids_and_reports_a_copy(bundle):
    expected = ids(bundle.read())
    shutil.copytree(bundle.folder, bundle.folder.with_name("copy"))
    bundle.folder = bundle.folder.parent
    first, second, *documents = bundle.read()
    assert ids(documents) == expected
    assert "copy/first" in first.reason
    assert "copy/second" in second.reason


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("META-INF/books.xml", ["first:m1:e", "first:m2:e", "second:m3:e"]),
        ("modules", ["first:m1:e", "first:m2:e", "second:m3:e"]),
        ("collections/second.collection.xml", ["first:m2:e", "second:m3:e"]),
        ("modules/m2", ["first:m2:e"]),
        ("modules/m3/index.cnxml", ["second:m3:e"]),
    ],
)
def test_a_path_within_a_repository_reads_that_part(bundle, path, expected):
    bundle.folder /= path
    assert ids(bundle.read()) == expected


def test_a_module_that_no_book_lists_is_refused(bundle):
    bundle.folder = bundle.module("draft", bundle.markup())
    with pytest.raises(InterleaveError, match="in none of the selected books"):
        bundle.read()


def test_a_zip_download_is_read_once_it_is_unpacked(bundle, tmp_path):
    expected = ids(bundle.read())
    bundle.folder = Path(shutil.make_archive(tmp_path / "main", "zip", tmp_path, "book"))
    with pytest.raises(InterleaveError, match="unpack it first"):
        bundle.read()
    shutil.unpack_archive(bundle.folder, tmp_path / "我的 books" / "main")
    bundle.folder = tmp_path / "我的 books"
    documents = bundle.read()
    assert ids(documents) == expected
    assert documents[0].origin == "main/book/modules/m1/index.cnxml#e"


def test_repeated_element_ids_stay_distinct(shelf):
    assert ids(shelf.documents(shelf.markup() * 2)) == ["sums:m1:e", "sums:m1:e~2"]


@pytest.mark.parametrize(
    ("choice", "listed"),
    [({"books": ["third"]}, "first, second"), ({"chapters": [9]}, "1 'Sums', 2 'Ratios'")],
)
def test_a_wrong_choice_lists_the_right_ones_before_reading(bundle, choice, listed):
    with pytest.raises(InterleaveError, match=listed):
        sources.read(sources.SourceSettings(kind="openstax", location=str(bundle.folder), **choice))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("physics", "KIND:LOCATION"),
        ("openstax:", "KIND:LOCATION"),
        ("ftp:physics", "the kinds are openstax"),
        ("openstax:fysics", "catalogue has physics, university-physics"),
        ("openstax:.", "holds no OpenStax book"),
    ],
)
def test_a_wrong_source_names_the_cause(source, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InterleaveError, match=message):
        sources.read(sources.parse_source(source))


def test_importing_sources_does_not_load_lxml():
    script = "import sources, sys; sys.exit('lxml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
