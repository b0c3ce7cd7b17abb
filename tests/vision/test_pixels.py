import os
import shutil
import struct
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from io import BytesIO

import pymupdf
import pytest
from PIL import Image

from interleave.vision import PictureError, formats, open_picture
from sources.isolation import DecodeError, isolated

RED, WHITE = (255, 0, 0), (255, 255, 255)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 40 20">{}</svg>'
EPS = "%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 40 20\n{}\nshowpage\n"
needs_ghostscript = pytest.mark.skipif(not shutil.which("gs"), reason="no Ghostscript")


def half_red(kind):
    """Twice as wide as high: red on the left, and nothing on the right."""
    if kind == "svg":
        return SVG.format('<style>rect{fill:red}</style><rect width="20" height="20"/>').encode()
    if kind == "eps":
        return EPS.format("1 0 0 setrgbcolor 0 0 20 20 rectfill").encode()
    if kind == "pdf":
        pdf = pymupdf.open()
        pdf.new_page(width=40, height=20).draw_rect((0, 0, 20, 20), color=None, fill=(1, 0, 0))
        return pdf.tobytes()
    image = Image.new("RGB", (400, 200), WHITE) if kind == "jpeg" else Image.new("RGBA", (400, 200))
    image.paste(RED, (0, 0, 200, 200))
    return encoded(image, kind)


def encoded(image, kind="png"):
    image.save(data := BytesIO(), kind)
    return data.getvalue()


def giant_png():
    png = bytearray(encoded(Image.new("L", (1, 1))))
    png[16:24] = struct.pack(">II", 50_000, 50_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    return bytes(png)


@pytest.mark.parametrize(
    "kind",
    ["png", "jpeg", "gif", "webp", "svg", "pdf", pytest.param("eps", marks=needs_ghostscript)],
)
def test_each_kind_is_bounded_and_on_white_whatever_its_name(tmp_path, kind):
    (path := tmp_path / "picture.dat").write_bytes(half_red(kind))
    image = open_picture(path, 100)
    assert (image.mode, image.size) == ("RGB", (100, 50))
    assert image.getpixel((20, 25)) == pytest.approx(RED, abs=8)
    assert image.getpixel((80, 25)) == pytest.approx(WHITE, abs=8)


def test_deep_grey_is_not_blank(tmp_path):
    image = Image.new("I;16", (20, 20), 60_000)
    image.paste(Image.new("I;16", (10, 20), 2570))
    image.save(tmp_path / "deep.png")
    assert open_picture(tmp_path / "deep.png").getpixel((2, 2)) == (10, 10, 10)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "is empty"),
        (b"words", "does not decode"),
        (half_red("png")[:200], "does not decode"),
        (b"%PDF-1.4 and no more", "does not decode"),
        (b"<html><p>404</p></html>", "does not decode"),
        (encoded(Image.new("RGB", (9, 9), RED)), "is blank"),
        (SVG.format("").encode(), "is blank"),
        (b"version https://git-lfs.github.com/spec/v1\n", "is a Git LFS pointer"),
        (giant_png(), "is giant"),
    ],
    ids=range(9),
)
def test_refusals_name_the_file_and_the_cause(tmp_path, data, cause):
    (path := tmp_path / "bad.png").write_bytes(data)
    with pytest.raises(PictureError, match=f"^bad.png: {cause}"):
        open_picture(path)


def test_an_svg_reads_no_other_file(tmp_path):
    (other := tmp_path / "other.png").write_bytes(half_red("png"))
    (words := tmp_path / "words.txt").write_text("private")
    for svg in (
        SVG.format(f'<image width="40" height="20" href="{other}"/>'),
        SVG.format('<image width="40" height="20" href="other.png"/>'),
        f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{words}">]>' + SVG.format('<text y="15">&e;</text>'),
    ):
        (path := tmp_path / "a.svg").write_text(svg)
        with pytest.raises(PictureError, match=r"is blank|does not decode"):
            open_picture(path)


def test_eps_without_ghostscript(tmp_path, monkeypatch):
    (path := tmp_path / "a.eps").write_bytes(half_red("eps"))
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(DecodeError, match="needs Ghostscript"):
        formats.decode(path, 100)


@needs_ghostscript
def test_eps_neither_runs_for_ever_nor_reads_files(tmp_path, monkeypatch):
    monkeypatch.setattr(formats, "GHOSTSCRIPT_SECONDS", 2)
    (words := tmp_path / "words.txt").write_text("private")
    for program, cause in (("{} loop", "over 2 s"), (f"({words}) (r) file", "rejects it")):
        (path := tmp_path / "a.eps").write_text(EPS.format(program))
        with pytest.raises(DecodeError, match=cause):
            formats.decode(path, 100)


def test_a_decoder_that_hangs_or_dies_costs_one_call():
    with pytest.raises(DecodeError, match=r"takes over 0\.5 s"):
        isolated(0.5, time.sleep, 60)
    with pytest.raises(DecodeError, match="crashes"):
        isolated(20, os._exit, 1)
    assert isolated(20, abs, -3) == 3


def test_threads_each_get_their_own_picture(tmp_path):
    (path := tmp_path / "a.pdf").write_bytes(half_red("pdf"))
    sides = range(40, 440, 40)
    with ThreadPoolExecutor(4) as threads:
        assert [*threads.map(lambda side: open_picture(path, side).width, sides)] == [*sides]
