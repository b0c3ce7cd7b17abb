import os
import random
import shutil
import sys

import pymupdf
import pytest

from schemas.document import Document
from schemas.errors import InterleaveError
from sources.isolation import DecodeError
from sources.pdf import book
from tests.sources.pdf.make_sample import SAMPLE
from tests.sources.pdf.typesetter import Typesetter

# Set it to some hundreds after a change to the layout rules.
FUZZ_CASES = int(os.environ.get("PDF_FUZZ_CASES", "12"))


def scanned(ocr):
    pdf = pymupdf.open()
    for page in pymupdf.open(SAMPLE):
        scan = pdf.new_page(width=page.rect.width, height=page.rect.height)
        scan.insert_image(scan.rect, pixmap=page.get_pixmap(dpi=30))
        if ocr:
            scan.insert_text((40, 40), page.get_text(), fontsize=5, render_mode=3)
    return pdf.tobytes()


def many_pages():
    pdf = pymupdf.open()
    for _ in range(book.MAX_PAGES + 1):
        pdf.new_page(0)
    return pdf.tobytes()


def test_each_bad_file_is_refused_by_name_and_the_rest_are_read(read, tmp_path):
    (folder := tmp_path / "shelf").mkdir()
    prose = Typesetter()
    prose.paragraph("#Example~1.# Here is a thing that nobody solves.")
    locked = pymupdf.open(SAMPLE).tobytes(encryption=pymupdf.PDF_ENCRYPT_AES_256, user_pw="x")
    files = {
        "broken": (b"%PDF-1.7 and no more", "does not decode"),
        "cut": (SAMPLE.read_bytes()[: SAMPLE.stat().st_size // 2], "is damaged"),
        "empty": (b"", "is empty"),
        "heavy": (b"%PDF", "is giant"),
        "locked": (locked, "is encrypted"),
        "long": (many_pages(), "is giant"),
        "ocr": (scanned(ocr=True), "is scanned"),
        "pointer": (b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        "prose": (prose.pdf.tobytes(), "no worked example"),
        "scan": (scanned(ocr=False), "is scanned"),
    }
    for name, (data, _) in files.items():
        (folder / f"{name}.pdf").write_bytes(data)
    os.truncate(folder / "heavy.pdf", book.MAX_BYTES + 1)
    shutil.copy(SAMPLE, folder / "z.PDF")
    results = read(folder)
    for (name, (_, cause)), refusal in zip(files.items(), results, strict=False):
        assert refusal.reason.startswith(f"{name}.pdf: ") and cause in refusal.reason
    assert [type(each) for each in results[len(files) :]] == [Document] * 4


@pytest.mark.skipif(sys.platform == "win32", reason="Windows restricts symbolic links")
def test_a_link_that_leaves_the_folder_is_not_followed(read, tmp_path):
    (tmp_path / "link.pdf").symlink_to(SAMPLE)
    assert [each.reason for each in read(tmp_path)] == [
        "link.pdf: is a link that leaves the folder"
    ]


def test_examples_from_a_repaired_file_carry_a_warning(read, tmp_path):
    (tmp_path / "a.pdf").write_bytes(SAMPLE.read_bytes().rpartition(b"startxref")[0])
    assert ["a.pdf is damaged" in each.warnings[0] for each in read(tmp_path)] == [True] * 4


def test_wrong_settings_stop_the_command(read, tmp_path):
    for location, settings in ((tmp_path, {}), (tmp_path / "no", {}), (SAMPLE, {"chapters": (1,)})):
        with pytest.raises(InterleaveError):
            read(location, **settings)


@pytest.mark.parametrize("seed", range(FUZZ_CASES))
def test_damaged_pages_never_break_our_own_code(tmp_path, seed):
    """Swaps the numbers and strings that place and name the glyphs, and drops operators."""
    dice, pdf = random.Random(seed), pymupdf.open(SAMPLE)
    for page in pdf:
        words = page.read_contents().replace(b">", b"> ").replace(b"<", b" <").split()
        for _ in range(dice.choice((3, 20, 150))):
            place = dice.randrange(len(words))
            alike = [word for word in words if word[:1].isdigit() == words[place][:1].isdigit()]
            words[place] = dice.choice([dice.choice(alike)] * 4 + [b"", b"0", b"-1", b"9999"])
        pdf.update_stream(page.get_contents()[0], b" ".join(words))
    pdf.save(path := tmp_path / "a.pdf")
    try:
        documents = book.read_book(path, "a.pdf", None, tmp_path)
    except DecodeError:
        return
    for document in documents:
        assert all(each.isprintable() for block in document.blocks for each in block.text.split())
        for line in (document.answer or "").splitlines():
            assert any(line in block.text for block in document.blocks)
