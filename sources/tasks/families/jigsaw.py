"""Which order puts a cut-up picture together? Orders are laid out until the seams match."""

from itertools import product
from random import Random
from typing import Any

from sources.tasks.photos import Photo, UnfitPhotoError
from sources.tasks.script import Script, Solved, an, cap, mark

_SIDES: dict[complex, tuple[str, str]] = {
    -1j: ("top", "上"),
    1: ("right", "右"),
    1j: ("bottom", "下"),
    -1: ("left", "左"),
}
_LOOKS = list(
    product(("red", "blue", "green", "purple", "orange"), ("circle", "diamond", "star", "square"))
)
_PIECE_PIXELS = 96
_LEAST_BREAK = 12
"""Of 255: the mean difference between the two sides of a seam."""
_Order = tuple[int, ...]
_Halves = dict[tuple[int, complex], tuple[str, str]]
"""The colour and kind of the shape that is cut at a piece's side."""
_Join = tuple[int, complex, int | None]
"""A piece, its side, and the piece that lies there, or None at the rim."""


def make(s: Script) -> Solved:
    columns, rows = s.by_level((3, 1), (3, 2), (3, 2), (3, 3), (4, 3))
    spots = [complex(x, y) for y in range(rows) for x in range(columns)]
    while True:
        orders = _orders(s.rng, len(spots), s.by_level(3, 3, 5, 5, 6))
        options, truth = dict(zip("ABCDEF", orders, strict=False)), s.rng.choice(orders)
        right = set(_joins(truth, spots))
        if s.level == 1 or all(
            _faults(_joins(each, spots), right) for each in orders if each != truth
        ):
            break
    unseen = _unseen(s.photo, spots, truth) if s.photo else set()
    for order in orders:
        wrong = _faults(_joins(order, spots), right) or _wrong_seams(order, spots, right)
        if order != truth and unseen.issuperset(wrong):
            raise UnfitPhotoError
    size = complex(100 / columns, 100 / rows)

    def at(spot: complex) -> complex:
        return complex((spot.real + 0.5) * size.real, (spot.imag + 0.5) * size.imag)

    halves: _Halves = {}
    marks = ["zoom 0,0 100,100 720"]
    if not s.photo:
        marks = [
            mark("view", 0j, 100 + 100j, 170 * columns, 170 * rows),
            f"box -1,-1 101,101 {s.rng.choice(('sky', 'yellow', 'grey', 'pink'))} tint",
        ]
        looks = s.rng.sample(_LOOKS, len(_LOOKS))
        for piece, side, other in _joins(truth, spots):
            if other and side in (1, 1j):
                colour, kind = halves[piece, side] = halves[other, -side] = looks.pop()
                centre = spots[truth.index(piece)] + side * complex(0.5, s.rng.uniform(-0.06, 0.06))
                marks.append(mark(kind, at(centre), size.real * 0.17, colour, "solid"))
    shuffled = " ".join(str(truth.index(piece + 1) + 1) for piece in range(len(spots)))
    marks.append(mark("rearrange", columns, rows, text=shuffled))
    for piece, spot in enumerate(spots, 1):
        marks += [
            mark("box", at(spot) - size / 2, at(spot) + size / 2, "thin"),
            mark("node", at(spot), text=piece),
        ]
    _pose(s, marks, options, halves, columns)
    if s.level == 1:
        _in_words(s, truth, halves)
    else:
        _lay_out(s, options, right, unseen, halves, spots, columns)
    (answer,) = (letter for letter, order in options.items() if order == truth)
    state = {"options": options, "columns": columns, "marks": marks}
    return Solved(state, answer, {"rule": "set", "among": list(options)})


def _orders(rng: Random, pieces: int, wanted: int) -> list[_Order]:
    """Near one another, and made before the truth is drawn from them, so none stands out."""
    orders = [tuple(rng.sample(range(1, pieces + 1), pieces))]
    while len(orders) < wanted or tuple(sorted(orders[0])) in orders:
        order, (a, b) = list(rng.choice(orders)), rng.sample(range(pieces), 2)
        order[a], order[b] = order[b], order[a]
        orders = [
            each for each in dict.fromkeys([*orders, tuple(order)]) if list(each) != sorted(each)
        ] or orders
    return rng.sample(orders, wanted)


def _joins(order: _Order, spots: list[complex]) -> list[_Join]:
    lying = dict(zip(spots, order, strict=True))
    return [
        (piece, side, lying.get(spot + side)) for spot, piece in lying.items() for side in _SIDES
    ]


def _faults(joins: list[_Join], right: set[_Join]) -> list[_Join]:
    """The seams at which a side that was cut meets the wrong piece."""
    return [each for each in joins if each[2] and not {each, (*each[:2], None)} & right]


def _wrong_seams(order: _Order, spots: list[complex], right: set[_Join]) -> list[_Join]:
    return [each for each in _joins(order, spots) if each[2] and each not in right]


def _unseen(photo: Photo, spots: list[complex], truth: _Order) -> set[_Join]:
    """The wrong seams that show no plainer break than the photo's own, as in a clear sky."""
    columns, rows = round(spots[-1].real) + 1, round(spots[-1].imag) + 1
    pixels = photo.pixels(columns * _PIECE_PIXELS, rows * _PIECE_PIXELS)
    pieces = pixels.reshape(rows, _PIECE_PIXELS, columns, _PIECE_PIXELS, 3)
    edges: dict[tuple[int, complex], Any] = {}
    for piece, spot in zip(truth, spots, strict=True):
        cut = pieces[round(spot.imag), :, round(spot.real)]
        lines = cut[0], cut[:, -1], cut[-1], cut[:, 0]
        edges |= {(piece, side): line for side, line in zip(_SIDES, lines, strict=True)}
    breaks = {
        (piece, side, other): float(abs(line - edges[other, -side]).mean())
        for (piece, side), line in edges.items()
        for other in truth
    }
    own = {join[:2]: breaks[*join[:2], join[2]] for join in _joins(truth, spots) if join[2]}
    return {
        join
        for join, size in breaks.items()
        if size < max(_LEAST_BREAK, 1.5 * own.get(join[:2], 0))
    }


def _written(order: _Order, columns: int) -> str:
    return " / ".join(
        " ".join(map(str, order[k : k + columns])) for k in range(0, len(order), columns)
    )


def _pose(
    s: Script, marks: list[str], options: dict[str, _Order], halves: _Halves, columns: int
) -> None:
    pieces = len(options["A"])
    listing = "\n".join(
        f"({letter}) {_written(order, columns)}" for letter, order in options.items()
    )
    whole = (
        s.t("photo", "照片")
        if s.photo
        else s.t(
            "«picture|poster|card» of whole, one-coloured shapes",
            "画着若干完整纯色图形的«图片|海报|卡片»",
        )
    )
    how = (
        s.t("row by row from the top", "从上到下逐行列出")
        if pieces > columns
        else s.t("from left to right", "从左到右列出")
    )
    s.ask(
        f"A {whole} «was|has been» cut into {pieces} pieces, "
        "which were «shuffled|mixed up» but not turned. «Which order restores it|Which "
        "arrangement puts it back together|Which layout is the original»? "
        f"Each lists the pieces {how}.\n{listing}",
        f"一张{whole}被切成{pieces}块并打乱了位置，各块没有旋转。"
        f"«哪种排法能把它复原|哪个选项是原来的样子|怎样排才能拼回原图»？选项{how}各块的编号。\n"
        f"{listing}",
    )
    described = [
        s.t(f"Piece {piece}: ", f"第{piece}块：")
        + s.series(
            s.t(
                f"{s.shape(*halves[piece, side])} at the {words[0]}",
                f"{words[1]}边是{s.shape(*halves[piece, side])}",
            )
            for side, words in _SIDES.items()
            if (piece, side) in halves
        )
        + s.t(". ", "。")
        for piece in range(1, pieces + 1)
        if halves
    ]
    detail = (
        s.t("Half shapes lie along their edges. ", "各块的边上有被切成一半的图形。")
        + "".join(described)
        if halves
        else s.t("Each is a part of a photo.", "每块是照片的一部分。")
    )
    s.show(
        marks,
        f"{pieces} pieces, {columns} to a row, numbered in reading order. {detail}",
        f"{pieces}块拼图，每行{columns}块，按阅读顺序编号。{detail}",
    )


def _in_words(s: Script, truth: _Order, halves: _Halves) -> None:
    a, b, c = truth
    s.decide(
        "«There are only three pieces in a row, so|With just two seams to match,»"
        " «I can compare the edges where they lie|there is no need to move anything».",
        "«只有排成一行的三块|只需对上两条接缝»，«直接比较各块的边就行|不必真的挪动»。",
    )
    if halves:
        first, second = s.shape(*halves[a, 1]), s.shape(*halves[b, 1])
        s.say(
            f"Nothing is cut at the left edge of piece {a}, so it comes first. "
            f"The {first} at its right edge is completed by piece {b}, "
            f"and the {second} on the other side of that one by piece {c}.",
            f"第{a}块的左边没有被切开的图形，所以它在最左。它右边的半个{first}由第{b}块补全，"
            f"第{b}块右边的半个{second}再由第{c}块补全。",
        )
    else:
        s.say(
            f"The right edge of piece {a} carries on into piece {b}, "
            f"and that of piece {b} into piece {c}.",
            f"第{a}块的右边与第{b}块相接，第{b}块的右边又与第{c}块相接。",
        )
    s.say(f"So the order is {a} {b} {c}.", f"所以顺序是{a} {b} {c}。")


def _lay_out(
    s: Script,
    options: dict[str, _Order],
    right: set[_Join],
    unseen: set[_Join],
    halves: _Halves,
    spots: list[complex],
    columns: int,
) -> None:
    left = {letter: _joins(order, spots) for letter, order in options.items()}
    s.say(
        "«In the right order|If an order is right,» everything carries on across the seams, "
        "«so one bad seam rules an order out|and a single break is enough to reject one».",
        "«排对了的话|在正确的排法里»，每条接缝两侧都应当连得上，"
        "«只要有一处对不上就能排除|有一处断开就不对»。",
    )
    while len(left) > 1:
        letter, joins = next(iter(left.items()))
        s.decide(
            "«The seams are hard to judge with the pieces out of order, "
            "so|Edges are easiest to compare side by side, so|To see all its seams at once,»"
            f" I'll «lay out|assemble|put together» ({letter}).",
            "«各块没挨在一起，很难判断接缝|边要靠在一起才好比较|为了同时看到所有接缝»，"
            f"«把({letter})拼出来看看|按({letter})摆一遍»。",
        )
        faults = [each for each in _faults(joins, right) if each not in unseen]
        order = _written(options[letter], columns)
        layout = mark(
            "rearrange", columns, len(spots) // columns, text=" ".join(map(str, options[letter]))
        )
        s.draw(
            [layout],
            f"‹The pieces moved into the order {order}, edge to edge.|Take ({letter}), {order}.›",
            f"‹各块按{order}的顺序紧挨着排好。|看({letter})：{order}。›",
            on=1,
        )
        if not faults:
            whole = (
                s.t(
                    "every half meets its other half, and no shape is cut at the rim",
                    "每半个图形都接上了另一半，外沿也没有残缺的图形",
                )
                if halves
                else s.t("the photo runs on across every seam", "照片在每条接缝处都是连贯的")
            )
            s.say(
                f"«Here|In this one» {whole}. So ({letter}) is the original.",
                f"«这样排|这一次»，{whole}，所以({letter})就是原图。",
            )
            return
        fault = max(faults, key=lambda join: sum(join in each for each in left.values()))
        _object(s, fault, halves)
        out = [each for each, theirs in left.items() if fault in theirs]
        also = s.listed(f"({each})" for each in out[1:]) if out[1:] else ""
        s.say(
            f"«That rules out|So it is not» ({letter}).",
            f"«所以({letter})不对|({letter})可以排除»。",
        )
        if also:
            s.say(f"The same fault is in {also}.", f"{also}也有同样的问题。")
        left = {each: theirs for each, theirs in left.items() if each not in out}
    (last,) = left
    s.decide(
        "«Only one option is left|Every other order has failed», "
        "so «there is no need to lay it out|I need not assemble it».",
        "«只剩一个选项|其余排法都已排除»，«不必再拼|用不着再摆一遍»。",
    )
    s.say(f"It has to be ({last}).", f"只能是({last})。")


def _object(s: Script, fault: _Join, halves: _Halves) -> None:
    piece, side, other = fault
    edge = s.t(*_SIDES[side])
    if not halves:
        s.say(
            f"The photo breaks off where the {edge} edge of piece {piece} meets piece {other}.",
            f"第{piece}块的{edge}边与第{other}块相接处，画面断开了。",
        )
        return
    half = s.shape(*halves[piece, side])
    if other and (facing := halves.get((other, -side))):
        met = s.t(
            f"runs into half {an(s.shape(*facing))} on piece {other}",
            f"接上的却是第{other}块的半个{s.shape(*facing)}",
        )
    else:
        met = s.t(f"meets a bare edge of piece {other}", f"对着第{other}块空白的一边")
    s.say(
        cap(f"the half {half} at the {edge} of piece {piece} {met}."),
        f"第{piece}块{edge}边的半个{half}{met}。",
    )
