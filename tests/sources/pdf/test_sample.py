import shutil
from hashlib import sha256
from pathlib import Path

import pymupdf
from PIL import Image

from tests.sources.pdf.make_sample import SAMPLE, make


def texts(document):
    return [block.text for block in document.blocks]


def test_an_example_in_full(read):
    mast = read(SAMPLE)[0]
    assert [(block.part, block.kind) for block in mast.blocks] == [
        ("problem", "text"),
        *(("solution", kind) for kind in ("text", "figure", "text", "formula", "text")),
    ]
    assert texts(mast)[1] == (
        "The mast is vertical and the ground is horizontal, so they meet at a right angle, "
        "as Figure 1 shows."
    )
    assert texts(mast)[4] == "$$L^2 = h^2 + d^2 = 144 + 25 = 169.$$"
    assert mast.answer == "A length is positive, so the wire is $L = 13$ m long."
    assert (mast.title, mast.licence, mast.holes) == ("A stay for a mast", "CC-BY-4.0", ())


def test_examples_cross_columns_and_pages_without_their_heads(read):
    documents = read(SAMPLE)
    assert [each.origin[-6:] for each in documents] == ["page=1"] * 3 + ["page=2"]
    assert [each.section.rpartition(":")[2][0] for each in documents] == list("1122")
    assert "moves horizontally, while the rope pulls" in texts(documents[2])[1]
    assert texts(documents[3])[-1] == "Her average speed is 20 km/h."
    assert "Short notes" not in str([texts(each) for each in documents])


def test_figures_are_cropped_and_renumbered(read):
    mast, tram, sledge = (each.figures[0] for each in read(SAMPLE)[:3])
    assert mast.description == "Labels: $L$; $h = 12$ m; $d = 5$ m"
    assert (tram.label, tram.cited_by, tram.description) == ("Figure 1", (1,), "")
    assert tram.caption.startswith("Speed against time.") and tram.caption.endswith("height.")
    assert r"$\theta$" in sledge.description
    [file] = map(Path, tram.files)
    assert file.stem == sha256(file.read_bytes()).hexdigest()
    with Image.open(file) as image:
        assert 1.8 < image.width / image.height < 2.1
        assert image.getpixel((image.width // 2, image.height // 2)) == (0x9C, 0xCF, 0xD8)


def test_only_the_fraction_is_a_crop(read):
    [block] = [block for each in read(SAMPLE) for block in each.blocks if block.crop]
    assert block.text == "v = 30 + 30 1 + 2 = 20 km/h."
    with Image.open(block.crop) as image:
        assert 50 < image.height < 90, "both storeys, and no other line"


def test_documents_do_not_depend_on_where_the_file_is(read, tmp_path):
    shutil.copy(SAMPLE, tmp_path)
    assert read(tmp_path) == read(SAMPLE)


def test_an_upper_case_extension_and_hidden_copies_change_nothing(read, tmp_path):
    for name in ("讲 义/notes.PDF", "讲 义/._notes.PDF", "讲 义/.Trash/notes.pdf"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        shutil.copy(SAMPLE, tmp_path / name)
    assert [each.id for each in read(tmp_path / "讲 义")] == [each.id for each in read(SAMPLE)]


def test_the_script_makes_the_sample(read, tmp_path):
    assert [*map(texts, read(make(tmp_path / "a.pdf")))] == [*map(texts, read(SAMPLE))]


def test_a_rotated_page_reads_the_same(read, tmp_path):
    pdf, sample = pymupdf.open(), pymupdf.open(SAMPLE)
    for page in sample:
        turned = pdf.new_page(width=page.rect.height, height=page.rect.width)
        turned.show_pdf_page(turned.rect, sample, page.number, rotate=90)
        turned.set_rotation(90)
    pdf.save(tmp_path / "a.pdf")
    assert [*map(texts, read(tmp_path / "a.pdf"))] == [*map(texts, read(SAMPLE))]
