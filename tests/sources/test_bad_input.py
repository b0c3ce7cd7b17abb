"""A bad file costs only itself, and is named."""

import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from schemas.document import Document
from sources.openstax import reader, repository

UNIX = pytest.mark.skipif(sys.platform == "win32", reason="a symbolic link or a Unix path")
BOMB = '<!DOCTYPE document [<!ENTITY e0 "ha">{}]>'.format(
    "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
)


def only_failure(shelf, bad="bad"):
    shelf.module("good", shelf.markup())
    shelf.book(chapters={"Counting": [bad, "good"]})
    failure, document = shelf.read()
    assert document.answer == "It is 4."
    assert str(shelf.folder) not in failure.reason
    return failure.reason


@pytest.mark.parametrize(
    ("prolog", "content", "cause"),
    [
        ("", "<para>", "broken XML"),
        (BOMB, "&e9;", "entity"),
        ('<!DOCTYPE document [<!ENTITY x SYSTEM "note.txt">]>', "&x;", "entity"),
        ("", "<para>" * 5000 + "</para>" * 5000, "depth"),
    ],
    ids=["broken", "bomb", "external", "deep"],
)
def test_bad_xml(shelf, prolog, content, cause):
    shelf.module("bad", content, prolog=prolog)
    assert re.match(f"modules/bad/index.cnxml: .*{cause}", only_failure(shelf))


def test_a_missing_or_huge_module(shelf, monkeypatch):
    assert only_failure(shelf) == "modules/bad/index.cnxml: the file is missing"
    monkeypatch.setattr(repository, "MAX_BYTES", 2000)
    shelf.module("bad", "x" * 3000)
    assert "larger than" in only_failure(shelf)


def test_a_module_outside_the_book_is_not_read(shelf, new_shelf, tmp_path):
    outside = new_shelf(tmp_path).module("private", shelf.markup())
    assert "leaves the book" in only_failure(shelf, "../../modules/private")
    if sys.platform == "win32":
        pytest.skip("Windows restricts symbolic links")
    (shelf.folder / "modules/bad").symlink_to(outside.parent)
    assert "leaves the book" in only_failure(shelf)


def test_a_collection_outside_the_book_is_not_read(shelf, new_shelf, tmp_path):
    new_shelf(tmp_path).book("private")
    shelf.book("private", href="../../collections/private.collection.xml")
    failure, document = shelf.documents(shelf.markup())
    assert "leaves the book" in failure.reason
    assert document.id == "openstax:sums:m1:e"


@pytest.mark.parametrize(
    ("src", "cause"),
    [
        ("../../media/gone.png", "media/gone.png: the file is missing"),
        ("../../../private.png", "leaves the book"),
        pytest.param("../../link.png", "leaves the book", marks=UNIX),
        pytest.param("{outside}", "leaves the book", marks=UNIX),
    ],
)
def test_a_described_picture_without_a_usable_file_is_a_warning(shelf, tmp_path, src, cause):
    outside = tmp_path / "private.png"
    outside.write_text("png")
    shelf.folder.mkdir()
    if "link" in src:
        (shelf.folder / "link.png").symlink_to(outside)
    document = shelf.example(
        f'<media alt="A graph."><image src="{src.format(outside=outside)}"/></media>'
    )
    assert (document.figures[0].files, document.holes) == ((), ())
    assert cause in document.warnings[0]


def test_bom_and_crlf(shelf):
    expected = shelf.example("<para>Find\nit.</para>")
    file = shelf.folder / "modules/m1/index.cnxml"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert shelf.read() == [expected]


def test_teacher_text_is_left_out_of_a_utf_16_file(shelf):
    expected = shelf.example('<para>Find it.</para><note class="os-teacher">Secret.</note>')
    file = shelf.folder / "modules/m1/index.cnxml"
    file.write_bytes(file.read_text(encoding="utf-8").encode("utf-16"))
    assert shelf.read() == [expected]
    assert "Secret" not in expected.model_dump_json()


def test_a_crash_costs_one_example(shelf, monkeypatch):
    real = reader.assemble
    monkeypatch.setattr(
        reader, "assemble", lambda item, *rest: 1 / 0 if item.id == "a" else real(item, *rest)
    )
    failure, document = shelf.documents(shelf.markup(name="a") + shelf.markup(name="b"))
    assert "modules/m1/index.cnxml#a: ZeroDivisionError" in failure.reason
    assert document.answer == "It is 4."


LEAVES = st.sampled_from(
    [
        *["Find it. ", "x", "2", "$", "ⓐ", " ", ".", "|", "Solution", "Check: ", "<newline/>"],
        *["(a) ", "(b) ", "CO", "(", ")", "[", "]", "/", "°", "Solution: "],
        "<m:math><m:mtext>Let </m:mtext><m:mi>y</m:mi><m:mtext>-axis</m:mtext></m:math>",
        '<figure id="t"><media alt="A photo."><image src="a.png"/></media></figure>',
        "the previous example ",
        "<m:math><m:mi>y</m:mi><m:mo>.</m:mo></m:math>",
        "<m:math><m:mo>?</m:mo></m:math>",
        "<m:math><m:mspace/></m:math>",
        '<link target-id="t"/>',
        '<link target-id="e"/>',
        '<media alt=""><image src="a.png"/></media>',
        '<media id="t" alt="A graph."><image src="a.png"/></media>',
        '<media alt="Step 1. Add."><image src="a.png"/></media>',
    ]
)
WRAPPERS = st.sampled_from(
    [
        *(f"<{tag}>{{}}</{tag}>" for tag in ("para", "title", "sub", "sup", "caption", "solution")),
        *(f'<{tag} id="t">{{}}</{tag}>' for tag in ("equation", "figure", "note")),
        '<emphasis effect="italics">{}</emphasis>',
        '<list list-type="enumerated"><item>{}</item><item/></list>',
        '<table id="t" summary="It shows 2 plus x equals 5. Then x equals 3."><tgroup><tbody>'
        "<row><entry>{0}</entry><entry>{0}</entry></row></tbody></tgroup></table>",
    ]
)
MARKUP = st.recursive(
    LEAVES,
    lambda inner: st.builds(str.format, WRAPPERS, st.lists(inner, max_size=4).map("".join)),
    max_leaves=12,
)
MIXED = st.lists(MARKUP, max_size=4).map("".join)


@given(MIXED, MIXED, MIXED)
def test_any_markup_gives_a_consistent_document(
    new_shelf, tmp_path_factory, problem, solution, before
):
    shelf = new_shelf(tmp_path_factory.getbasetemp() / "generated")
    document = shelf.example(problem, solution, before)
    assert isinstance(document, Document), document
    for text in [document.title, *(each.caption for each in document.figures)]:
        assert not re.search(r"[\x00-\x08]", text)
    for block in document.blocks:
        assert block.text.strip()
        assert not re.search(r"[\x00-\x08]", block.text)
        assert block.text.replace(r"\$", "").count("$") % 2 == 0
    shown = [block.figure for block in document.blocks if block.kind == "figure"]
    assert shown == [each.id for each in document.figures]
    work = [block.text for block in document.blocks if block.part == "solution"]
    assert document.answer is None or all(
        any(line in text for text in work) for line in document.answer.split("\n")
    )
