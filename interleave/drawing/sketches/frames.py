"""Marks that open a picture and set its coordinates, and those that cut it up."""

import math
import re
from string import ascii_uppercase

from PIL import Image

from interleave.drawing.errors import SpecError
from interleave.drawing.raster import MAX_SIDE
from interleave.drawing.sketches.canvas import Canvas, rgba
from interleave.drawing.sketches.marks import Mark
from interleave.drawing.sketches.shapes import SHAPES, Maker, corners, node, outline

_SIDE = 560
_MOST_TICKS = 60
_TREE_TOKEN = re.compile(r"[\[\]]|[^\s\[\]]+")


def _view(canvas: Canvas, mark: Mark) -> None:
    corner, opposite = mark.places[:2]
    across, down = abs((opposite - corner).real), abs((opposite - corner).imag)
    width = mark.number(0, _SIDE * across / (max(across, down) or 1))
    canvas.open(complex(width, mark.number(1, width * down / (across or 1))), corner, opposite)


def _board(canvas: Canvas, mark: Mark) -> None:
    """Cell A1 is at 1,1, at the top left."""
    rows = mark.label.split()
    if not rows or len({len(row) for row in rows}) > 1 or max(len(rows), len(rows[0])) > 26:
        raise SpecError("give up to 26 rows of one length, with spaces between them")
    cell, count = max(mark.number(0, 48), 8), complex(len(rows[0]), len(rows))
    before, after = (28 + 28j) / cell, (10 + 10j) / cell
    canvas.open((count + before + after) * cell, 0.5 + 0.5j - before, count + 0.5 + 0.5j + after)
    floor, half = rgba(mark.colour or "white", 0.16), (0.5 + 0.5j) * cell
    first, last = canvas.at(1 + 1j) - half, canvas.at(count) + half
    canvas.paint(corners(first, last), None, 0, floor, closed=True)
    for y, row in enumerate(rows, 1):
        canvas.write(canvas.letter(str(y), ["small"]), canvas.at(0.5 + y * 1j) - 14)
        for x, sign in enumerate(row, 1):
            canvas.named[f"{ascii_uppercase[x - 1]}{y}"] = complex(x, y)
            _cell(canvas, sign, canvas.at(complex(x, y)), cell)
    for x in range(len(rows[0]) + 1):
        canvas.paint([first + x * cell, complex(first.real + x * cell, last.imag)], rgba("grey"), 1)
    for y in range(len(rows) + 1):
        start = first + y * cell * 1j
        canvas.paint([start, complex(last.real, start.imag)], rgba("grey"), 1)
    for x, letter in enumerate(ascii_uppercase[: len(rows[0])], 1):
        canvas.write(canvas.letter(letter, ["small"]), canvas.at(x + 0.5j) - 14j)


def _cell(canvas: Canvas, sign: str, centre: complex, cell: float) -> None:
    if sign in "#-":
        fill = rgba("black", 0.8) if sign == "#" else rgba("white")
        canvas.paint(outline("square", centre, cell / 2), None, 0, fill, closed=True)
    elif sign in "Oo":
        hole = outline("circle", centre, cell * (0.38 if sign == "O" else 0.22))
        canvas.paint(hole, None, 0, rgba("black", 0.9), closed=True)
    elif sign in "/\\":
        arm = cell * 0.36 * (1 - 1j if sign == "/" else 1 + 1j)
        canvas.paint([centre - arm, centre + arm], rgba("black"), 4)
    elif sign != ".":
        canvas.write(canvas.letter(sign, ["big"]), centre)


def _axes(canvas: Canvas, mark: Mark) -> None:
    """Its numbers are the steps of the x and y grids, 0 for none, and the size in pixels."""
    low, high = mark.places[:2]
    span, size = high - low, complex(mark.number(2, 520), mark.number(3, 380))
    if min(span.real, span.imag, size.real, size.imag) <= 0:
        raise SpecError("give the lower left corner, and then the upper right")
    x_pixel, y_pixel = span.real / size.real, span.imag / size.imag
    canvas.open(
        size + 110 + 90j,
        complex(low.real - 55 * x_pixel, high.imag + 45 * y_pixel),
        complex(high.real + 55 * x_pixel, low.imag - 45 * y_pixel),
    )
    canvas.plot = low, high
    for way, step, start, stop in (
        (1, mark.number(0, 1), low.real, high.real),
        (1j, mark.number(1, 1), low.imag, high.imag),
    ):
        ticks = range(math.ceil(start / step), math.floor(stop / step) + 1) if step > 0 else ()
        if len(ticks) > _MOST_TICKS:
            raise SpecError(f"an axis has over {_MOST_TICKS} ticks: take a larger step")
        room = step / (x_pixel if way == 1 else y_pixel)
        for tick in ticks:
            foot = low + way * (tick * step - start)
            across = span.imag * 1j if way == 1 else span.real
            canvas.paint([canvas.at(foot), canvas.at(foot + across)], rgba("grey", 0.35), 1)
            if room >= (24 if way == 1 else 16) or tick % 2 == 0:
                lettering = canvas.letter(f"{tick * step:g}".replace("-", "−"), ["small"])
                off = 14j if way == 1 else -6 - lettering.half.real
                canvas.write(lettering, canvas.at(foot) + off)
    x, y = min(max(0, low.real), high.real), min(max(0, low.imag), high.imag)
    right, top = canvas.at(complex(high.real, y)), canvas.at(complex(x, high.imag))
    canvas.paint([canvas.at(complex(low.real, y)), right], rgba("black"), 1.4)
    canvas.paint([canvas.at(complex(x, low.imag)), top], rgba("black"), 1.4)
    for label, end, way in zip(mark.labels, (right + 3, top - 8j), (1, -1j), strict=False):
        if label:
            canvas.write_beside(canvas.letter(label, ["small"]), [(end, way)], "black")


def _tree(canvas: Canvas, mark: Mark) -> None:
    """`root[child=edge[leaf leaf*] leaf]`. A star colours its node."""
    parents: list[int] = []
    nodes: list[tuple[str, int, int]] = []
    for token in _TREE_TOKEN.findall(mark.label):
        if token not in "[]":
            nodes.append((token, parents[-1] if parents else -1, len(parents)))
        elif token == "[" and nodes:
            parents.append(len(nodes) - 1)
        elif parents:
            parents.pop()
    if not nodes or parents:
        raise SpecError("write it like a[b[d e] c], with each bracket closed")
    children = [[k for k, each in enumerate(nodes) if each[1] == up] for up in range(len(nodes))]
    leaves = [index for index, below in enumerate(children) if not below]
    xs = {index: float(x) for x, index in enumerate(leaves)}
    for index in reversed(range(len(nodes))):
        if below := children[index]:
            xs[index] = (xs[below[0]] + xs[below[-1]]) / 2
    count = complex(len(leaves) + 0.4, max(each[2] for each in nodes) + 1)
    size = complex(count.real * mark.number(0, 62), count.imag * mark.number(1, 66))
    canvas.open(size, -0.7 - 0.5j, count - 0.7 - 0.5j)
    places = [complex(xs[index], each[2]) for index, each in enumerate(nodes)]
    for place, (token, _, _) in zip(places, nodes, strict=True):
        colour = (mark.colour or "orange") if token.endswith("*") else None
        name = token.rstrip("*").partition("=")[0]
        node(canvas, Mark("node", [place], [], mark.words, colour, name))
    for place, (token, parent, _) in zip(places, nodes, strict=True):
        if parent >= 0:
            ends, label = [places[parent], place], token.rstrip("*").partition("=")[2]
            SHAPES["line"][0](canvas, Mark("line", ends, [], {"thin"}, None, ""))
            if label:
                spot = canvas.at(0.42 * places[parent] + 0.58 * place)
                canvas.write(canvas.letter(label, ["small"]), spot, "blue", has_halo=True)


def _zoom(canvas: Canvas, mark: Mark) -> None:
    """Keeps the box, enlarged unless it is a `crop`. Places keep their coordinates."""
    first, second = map(canvas.at, mark.places[:2])
    left, right = sorted(round(min(max(z.real, 0), canvas.size.real)) for z in (first, second))
    top, bottom = sorted(round(min(max(z.imag, 0), canvas.size.imag)) for z in (first, second))
    if min(right - left, bottom - top) < 8:
        raise SpecError("the box holds next to nothing of the picture")
    part = canvas.image().crop((left, top, right, bottom))
    if mark.name == "zoom":
        factor = min(mark.number(0, 448), MAX_SIDE) / max(part.size)
        size = max(round(part.width * factor), 8), max(round(part.height * factor), 8)
        part = part.resize(size, Image.Resampling.BICUBIC)
    corner, opposite = (
        canvas.corner + complex(x / canvas.scale.real, y / canvas.scale.imag)
        for x, y in ((left, top), (right, bottom))
    )
    canvas.load(part, corner, opposite)


def _rearrange(canvas: Canvas, mark: Mark) -> None:
    """`rearrange COLUMNS ROWS: 3 1 4 2` reorders the pieces, counted in reading order."""
    columns, rows = int(mark.number(0, 0)), int(mark.number(1, 0))
    order = mark.label.split()
    is_grid = columns > 0 and rows > 0 and len(order) == columns * rows
    if not is_grid or set(order) != {str(number + 1) for number in range(len(order))}:
        raise SpecError("give the columns and rows, and then each piece's number once")
    whole = canvas.image()
    width, height = whole.width // columns, whole.height // rows
    laid = Image.new("RGB", (width * columns, height * rows))
    for place, piece in enumerate(order):
        row, column = divmod(int(piece) - 1, columns)
        box = column * width, row * height, (column + 1) * width, (row + 1) * height
        laid.paste(whole.crop(box), (place % columns * width, place // columns * height))
    canvas.load(laid, canvas.corner, canvas.opposite)


OPENERS: dict[str, tuple[Maker, int]] = {
    "view": (_view, 2),
    "board": (_board, 0),
    "axes": (_axes, 2),
    "tree": (_tree, 0),
}
CUTS: dict[str, tuple[Maker, int]] = {
    "zoom": (_zoom, 2),
    "crop": (_zoom, 2),
    "rearrange": (_rearrange, 0),
}
