"""One decoder for each kind of picture file. They run in a child process; see `pixels`."""

import os
import shutil
import subprocess
from codecs import BOM_UTF8
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageOps, UnidentifiedImageError

from schemas.pictures import MAX_BYTES, archive_of, picture_bytes
from sources.isolation import DecodeError
from sources.pdf.limits import check_pixels, read_bytes

_BITMAPS = ("PNG", "JPEG", "GIF", "WEBP")
_POSTSCRIPT = (b"%!", b"\xc5\xd0\xd3\xc6")
GHOSTSCRIPT_SECONDS = 20
# Of 255. Below this, the differences are compression noise.
_LEAST_CONTRAST = 8


def decode(path: Path, side: int, html_labels: bool = True) -> Image.Image:
    """The kind is told from the bytes, since extensions often lie.

    Without `html_labels`, an SVG from draw.io or Mermaid is quicker to draw, and has empty boxes.
    """
    data = _member(path) if archive_of(path) else read_bytes(path, MAX_BYTES)
    head = data[:1024].removeprefix(BOM_UTF8).lstrip()
    if head.startswith(b"%PDF"):
        image = _pdf(data, side)
    elif head.startswith(_POSTSCRIPT):
        image = _pdf(_distilled(data), side)
    elif head.startswith(b"<"):
        image = _svg(data, side, html_labels)
    else:
        image = _bitmap(data)
    image = _on_white(image)
    image.thumbnail((side, side))
    if all(_contrast(band) < _LEAST_CONTRAST for band in image.split()):
        raise DecodeError("is blank")
    return image


def _member(path: Path) -> bytes:
    try:
        return picture_bytes(path)
    except OSError as error:
        raise DecodeError(error.strerror) from None


def _contrast(band: Image.Image) -> int:
    levels = [level for level, count in enumerate(band.histogram()) if count]
    return levels[-1] - levels[0]


def _on_white(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I"):
        # Pillow clips 16-bit grey to white where it should scale.
        image = image.point(lambda level: level / 257).convert("L")
    layer = image.convert("RGBA")
    page = Image.new("RGB", image.size, "white")
    page.paste(layer, mask=layer)
    return page


def _bitmap(data: bytes) -> Image.Image:
    Image.MAX_IMAGE_PIXELS = None  # Ours is lower, and this process decodes nothing else.
    try:
        image = Image.open(BytesIO(data), formats=_BITMAPS)
    except UnidentifiedImageError:
        raise DecodeError(
            "does not decode (it is no PNG, JPEG, GIF, WebP, SVG, PDF or EPS)"
        ) from None
    check_pixels(*image.size)
    return ImageOps.exif_transpose(image)


def _pdf(data: bytes, side: int) -> Image.Image:
    from sources.pdf.rendering import open_pdf, render

    with open_pdf(data) as pdf:
        page = pdf[0]
        return Image.open(BytesIO(render(page, page.rect, side / max(page.rect.br))))


def _distilled(postscript: bytes) -> bytes:
    """As a PDF, whose size in pixels is ours to choose."""
    program = shutil.which("gs") or shutil.which("gswin64c")
    if not program:
        raise DecodeError("is EPS, which needs Ghostscript (gs) on the PATH")
    options = ["-q", "-dSAFER", "-dBATCH", "-dNOPAUSE", "-dEPSCrop", "-dAutoRotatePages=/None"]
    with TemporaryDirectory() as scratch:
        Path(scratch, "in.eps").write_bytes(postscript)
        try:
            subprocess.run(
                [program, *options, "-sDEVICE=pdfwrite", "-sOutputFile=out.pdf", "in.eps"],
                cwd=scratch,
                # -dSAFER leaves the temporary folder open, and GS_OPTIONS could undo it.
                env=os.environ | {"TMPDIR": scratch, "TEMP": scratch, "GS_OPTIONS": ""},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                timeout=GHOSTSCRIPT_SECONDS,
                check=True,
            )
        except subprocess.TimeoutExpired:
            raise DecodeError(f"takes Ghostscript over {GHOSTSCRIPT_SECONDS} s") from None
        except subprocess.CalledProcessError:
            raise DecodeError("does not decode (Ghostscript rejects it)") from None
        return read_bytes(Path(scratch, "out.pdf"), MAX_BYTES)


def _svg(data: bytes, side: int, html_labels: bool) -> Image.Image:
    """Through resvg, as MuPDF draws neither style sheets nor arrowheads."""
    from lxml import etree
    from resvg_py import svg_to_bytes

    from interleave.vision.svg_labels import with_drawn_labels

    if html_labels and b"<foreignObject" in data:
        data = with_drawn_labels(data)
    # Illustrator names its namespaces by entities; those in other files are never resolved.
    parser = etree.XMLParser(resolve_entities="internal", no_network=True, load_dtd=False)
    root = etree.fromstring(data, parser)
    for element in root.iter(etree.Element):
        for name, value in element.items():
            own = value.startswith(("#", "data:image/")) and ("," in value or "/" not in value)
            if etree.QName(name).localname == "href" and not own:
                del element.attrib[name]
    # Matplotlib's fonts, so that labels are drawn on a machine that has none.
    matplotlib = find_spec("matplotlib")
    assert matplotlib and matplotlib.origin, "it is a dependency"
    with TemporaryDirectory() as empty:
        png = svg_to_bytes(
            svg_string=etree.tostring(root, encoding="unicode"),
            width=side,
            height=side,
            dpi=96,
            resources_dir=empty,
            font_dirs=[str(Path(matplotlib.origin).with_name("mpl-data") / "fonts" / "ttf")],
            font_family="DejaVu Sans",
            serif_family="DejaVu Serif",
            sans_serif_family="DejaVu Sans",
            monospace_family="DejaVu Sans Mono",
        )
    return _bitmap(bytes(png))
