"""A tiny number on one thing among many: box the candidates, then zoom in."""

from itertools import product
from typing import NamedTuple

from sources.tasks.boards import cells
from sources.tasks.script import Script, Solved, an, mark, total

_LOOKS = list(
    product(
        ("red", "blue", "green", "purple", "yellow"),
        ("circle", "square", "triangle", "star", "diamond"),
    )
)
_BESIDE: dict[complex, tuple[str, str]] = {
    1: ("just to its right", "右边紧挨着"),
    -1: ("just to its left", "左边紧挨着"),
    1j: ("just below it", "正下方是"),
    -1j: ("just above it", "正上方是"),
}
_NINE = "red", "blue", "green", "orange", "purple", "yellow", "brown", "pink", "black"
_NINTHS = (
    ("top left", "左上"), ("top middle", "正上"), ("top right", "右上"),
    ("middle left", "正左"), ("centre", "中间"), ("middle right", "正右"),
    ("bottom left", "左下"), ("bottom middle", "正下"), ("bottom right", "右下"),
)  # fmt: skip
_Look = tuple[str, str]


class _Thing(NamedTuple):
    name: str
    centre: complex
    number: int


def make(s: Script) -> Solved:
    if s.photo and s.photo.boxes[1:] and s.level > 1:
        return _tagged(s)
    if s.level < 3 and not s.photo:
        return _nine(s)
    columns, rows = s.by_level((5, 4), (7, 5), (7, 5), (8, 6), (9, 6))
    spots = cells(columns, rows)
    single, common, neighbour, *rest = s.rng.sample(_LOOKS, len(_LOOKS))
    # Many share the colour or the kind that is sought, so that it does not stand out.
    crowd = rest + [each for each in rest if set(each) & set(common)] * 3
    looks = {spot: s.rng.choice(crowd) for spot in spots}
    inner = [spot for spot in spots if 1 < spot.real < columns and 1 < spot.imag < rows]
    side = s.rng.choice(list(_BESIDE))
    while True:
        lone, *alike = s.rng.sample(inner, 4 + (s.level > 3))
        if not {spot + side for spot in alike} & {lone, *alike}:
            break
    chosen = alike[0]
    elsewhere = [spot for spot in spots if spot - side not in alike]
    looks |= dict.fromkeys(s.rng.sample(elsewhere, 4), neighbour)
    looks |= {lone: single, chosen + side: neighbour} | dict.fromkeys(alike, common)
    alike.sort(key=spots.index)
    things = {
        spot: _Thing(
            s.shape(*looks[spot]),
            complex(
                round((spot.real - 0.5 + s.rng.uniform(-0.13, 0.13)) * 100 / columns),
                round((spot.imag - 0.5 + s.rng.uniform(-0.13, 0.13)) * 100 / rows),
            ),
            s.rng.randint(10, 99),
        )
        for spot in spots
    }
    one, many, marker = things[lone].name, things[chosen].name, s.shape(*neighbour)
    which = s.t(
        f"the {many} that has {an(marker)} {_BESIDE[side][0]}",
        f"{_BESIDE[side][1]}{marker}的那个{many}",
    )
    questions = (
        (
            f"«What number is on|Which number is printed on» the {one}?",
            f"{one}上«写着什么数|的数是多少»？",
        ),
        (
            f"«What number is on|Which number is printed on» {which}?",
            f"{which}上«写着什么数|的数是多少»？",
        ),
        (
            f"Add the number on the {one} to the number on {which}. What is the sum?",
            f"把{one}上的数与{which}上的数相加，和是多少？",
        ),
        (f"What is the sum of the numbers on all the {many}s?", f"所有{many}上的数加起来是多少？"),
    )
    s.ask(
        "«Each shape in the picture carries a number.|Every shape here has a number printed on "
        "it.|The shapes are all numbered.»",
        "«图中每个图形上都印着一个数。|这些图形各带一个编号。»",
    )
    s.ask(*questions[max(s.level - 2, 0)])
    marks = _show(s, looks, things, columns)
    if s.level == 1:
        s.say(f"The {one} is in {_where(s, lone)}.", f"{one}在{_where(s, lone)}。")
        s.decide(
            "«The numbers are printed large|Its number is big enough to read as it is», "
            "so «there is no need to zoom in|a closer look would add nothing».",
            "«数字印得很大|上面的数本来就看得清»，«不必放大|用不着再凑近看»。",
        )
        s.say(f"It reads {things[lone].number}.", f"上面写的是{things[lone].number}。")
    read = [lone] * (s.level in (1, 2, 4))
    if s.level in (2, 4):
        s.say(
            f"«Scanning the rows, I find|There is» one {one}, in {_where(s, lone)}.",
            f"«逐行找过去，|»{one}只有一个，在{_where(s, lone)}。",
        )
        _zoom(s, things[lone], one)
    if s.level > 2:
        _box(s, many, [things[spot] for spot in alike], alike)
        read += alike if s.level == 5 else [chosen]
    if s.level in (3, 4):
        others = s.listed(
            s.t(an(things[spot + side].name), things[spot + side].name) for spot in alike
        )
        place = s.t(
            _BESIDE[side][0].replace("its", "their").replace(" it", " them"),
            _BESIDE[side][1][:3].removesuffix("紧"),
        )
        s.say(
            f"‹Taking the boxes in order, the|In that order, the› shapes {place} are {others}. "
            f"So I want the one in {_where(s, chosen)}.",
            f"‹按顺序看这几个框，|›它们{place}依次是{others}，"
            f"所以要找的是{_where(s, chosen)}的那个。",
        )
        _zoom(s, things[chosen], many)
    if s.level == 5:
        s.say(f"That makes {len(alike)} numbers to read.", f"一共有{len(alike)}个数要读。")
        for spot in alike:
            _zoom(
                s, things[spot], s.t(f"{many} in {_where(s, spot)}", f"{_where(s, spot)}的{many}")
            )
    numbers = [things[spot].number for spot in read]
    if numbers[1:]:
        s.decide(
            "«I have all the numbers now|Everything has been read», "
            "and «adding them needs no picture|what is left is a sum».",
            "«数都读出来了|要用的数已经齐了»，«剩下的只是加法|求和用不着再看图»。",
        )
        s.say(f"{total(numbers)}.", f"{total(numbers)}。")
    state = {
        "marks": marks,
        "columns": columns,
        "single": single,
        "common": common,
        "neighbour": neighbour,
        "side": (side.real, side.imag),
        "level": s.level,
    }
    return Solved(state, str(sum(numbers)))


def _nine(s: Script) -> Solved:
    """One shape in each ninth of the picture, so that only the choice of a ninth is at stake."""
    kind, colours = s.rng.choice(("circle", "square")), s.rng.sample(_NINE, 9)
    numbers, chosen = [s.rng.randint(10, 99) for _ in colours], s.rng.randrange(9)
    corners = [complex(33 * x, 33 * y) for y in range(3) for x in range(3)]
    is_large, one = s.level == 1, s.shape(colours[chosen], kind)
    marks = [mark("view 0,0 99,99", 400 if is_large else 1536)]
    for corner, colour, number in zip(corners, colours, numbers, strict=True):
        centre = corner + complex(s.rng.randint(14, 19), s.rng.randint(14, 19))
        size = "big" if is_large else "tiny"
        marks.append(mark(kind, centre, 10, colour, "solid", size, text=number))
    s.ask(
        f"«What number is on|Which number is printed on» the {one}?",
        f"{one}上«写着什么数|的数是多少»？",
    )
    told = s.series(
        s.colour(colour) + f" {number}" * is_large
        for colour, number in zip(colours, numbers, strict=True)
    )
    s.show(
        marks,
        f"Nine {kind}s in three rows, each with a number in {'large' if is_large else 'tiny'} "
        f"print. Row by row: {told}.",
        f"九个图形排成三行，每个上面有一个字号{'很大' if is_large else '极小'}的数。"
        f"逐行是：{told}。",
    )
    passed = s.series(
        s.t(f"{en} is {colour}", f"{zh}是{s.colour(colour)}")
        for (en, zh), colour in zip(_NINTHS[: chosen + 1], colours, strict=False)
    )
    s.say(f"The {passed}. That is the one.", f"{passed}，就是它。")
    if is_large:
        s.decide(
            "The number is large, so «I need not zoom in|I can read it as it is».",
            "数字很大，«不必放大|直接就看得清»。",
        )
    else:
        s.decide(
            f"The number is tiny, so I'll «zoom in on|enlarge» the {_NINTHS[chosen][0]}.",
            f"数字太小，«放大|凑近看»{_NINTHS[chosen][1]}那一块。",
        )
        s.draw(
            [mark("zoom", corners[chosen], corners[chosen] + 33 + 33j)],
            f"‹A close-up of the {one}, with {numbers[chosen]} printed on it.|›",
            f"‹{one}的放大图，上面印着{numbers[chosen]}。|›",
            on=1,
        )
    s.say(f"It reads {numbers[chosen]}.", f"上面写的是{numbers[chosen]}。")
    return Solved({"marks": marks, "chosen": chosen}, str(numbers[chosen]))


def _where(s: Script, spot: complex) -> str:
    return s.t(f"row {spot.imag:g}, column {spot.real:g}", f"第{spot.imag:g}行第{spot.real:g}列")


def _half(s: Script, pixels: float) -> complex:
    """So many pixels across and down, in percent."""
    shape = s.photo.shape if s.photo else 4 / 3
    return complex(max(1, 1 / shape), max(1, shape)) * pixels / 11.2


def _show(
    s: Script, looks: dict[complex, _Look], things: dict[complex, _Thing], columns: int
) -> list[str]:
    is_large = s.level == 1
    marks = ["zoom 0,0 100,100 1120" if s.photo else "view 0,0 100,100 1120 840"]
    radius = _half(s, 40 if is_large else 22).real
    marks += [
        mark(
            looks[spot][1],
            each.centre,
            radius,
            looks[spot][0],
            "solid",
            "big" if is_large else "tiny",
            text=each.number,
        )
        for spot, each in things.items()
    ]
    told = [f"{each.name} {each.number}" if is_large else each.name for each in things.values()]
    rows = " ".join(
        s.t(f"Row {k // columns + 1}: ", f"第{k // columns + 1}行：")
        + s.series(told[k : k + columns])
        + s.t(".", "。")
        for k in range(0, len(told), columns)
    )
    print_size = s.t("large", "很大") if is_large else s.t("tiny", "极小")
    ground = s.t(" over a photo", "照片上的") if s.photo else ""
    s.show(
        marks,
        f"Coloured shapes in loose rows{ground}, each with a number in {print_size} print. {rows}",
        f"{ground}彩色图形大致排成几行，每个上面有一个字号{print_size}的数。{rows}",
    )
    return marks


def _box(s: Script, name: str, things: list[_Thing], spots: list[complex]) -> None:
    s.say(
        f"«There is more than one {name}, and I must not miss any|I need to find every {name}».",
        f"«{name}不止一个，一个都不能漏|得把所有的{name}都找出来»。",
    )
    s.decide(
        "«They are scattered among shapes much like them|They are easy to lose in this crowd», "
        "so I'll «box each one|put a frame round each».",
        "«它们混在相似的图形中间|图形太多，容易看丢»，«把它们逐个框出来|先给每个加上方框»。",
    )
    # Black would be lost in a photo's shadows.
    colour = "pink" if s.photo else "black"
    where, half = s.clauses(_where(s, spot) for spot in spots), _half(s, 40)
    s.draw(
        [mark("box", each.centre - half, each.centre + half, colour, "bold") for each in things],
        f"‹The picture with a {colour} box round each {name}:|They are in› {where}.",
        f"‹原图上每个{name}都加了{s.colour(colour)}方框：|它们在›{where}。",
        on=1,
    )


def _zoom(s: Script, thing: _Thing, called: str) -> None:
    s.decide(
        f"«The print on the {called} is too small to read|I cannot make out the digits on the "
        f"{called}|At this size I could misread the number on the {called}», "
        "so I'll «zoom in|enlarge it|look closer».",
        f"«{called}上的字太小|看不清{called}上的数字|{called}上的小字容易认错»，"
        "«放大来看|把这一块放大»。",
    )
    half = _half(s, 42)
    s.draw(
        [mark("zoom", thing.centre - half, thing.centre + half)],
        f"‹A close-up of the {thing.name}, with {thing.number} printed on it.|›",
        f"‹{thing.name}的放大图，上面印着{thing.number}。|›",
        on=1,
    )
    s.say(
        f"‹«Now I can read it:|It says|The number is»|The number on the {called} is› "
        f"{thing.number}.",
        f"‹«现在看清了，是|上面写的是|这个数是»|{called}上的数是›{thing.number}。",
    )


def _tagged(s: Script) -> Solved:
    """The photo's own boxed objects carry the numbers."""
    assert s.photo, "only a photo has boxes"
    tags = {
        box.name: _Thing(s.t("white tag", "白色标签"), box.centre, s.rng.randint(10, 99))
        for box in s.photo.boxes
    }
    asked = s.rng.sample(s.photo.boxes, min(len(tags), s.by_level(1, 1, 1, 2, 3)))
    called = [s.t(f"the {box.name}", f"“{box.name}”") for box in asked]
    s.ask(
        "Some things in this photo carry a small numbered tag.",
        "照片里的一些物体上贴着带数字的小标签。",
    )
    if asked[1:]:
        s.ask(
            f"What is the sum of the numbers on {s.listed(called)}?",
            f"{s.listed(called)}上的数加起来是多少？",
        )
    else:
        s.ask(f"What number is on {called[0]}?", f"{called[0]}上的数是多少？")
    marks = [
        "zoom 0,0 100,100 1120",
        *(
            mark("square", tag.centre, _half(s, 10).real, "white solid tiny", text=tag.number)
            for tag in tags.values()
        ),
    ]
    s.show(
        marks,
        f"A photo with tiny white tags on these things: {s.listed(tags)}.",
        f"一张照片，这些物体上各有一个很小的白色标签：{s.listed(tags)}。",
    )
    for box, name in zip(asked, called, strict=True):
        s.decide(
            f"To be sure which tag belongs to {name}, I'll box it.",
            f"为了确认哪个标签属于{name}，先把它框出来。",
        )
        s.draw(
            [mark("box", box.corner, box.opposite, "red bold")],
            f"‹The photo with a red box round {name}.|›",
            f"‹照片上用红框框出了{name}。|›",
            on=1,
        )
        x, y = round(box.centre.real), round(box.centre.imag)
        s.say(
            f"The tag on {name} is‹ in the middle of the box,|› about {x}% across and {y}% down.",
            f"{name}的标签‹在框的正中，|›大约位于横向{x}%、纵向{y}%处。",
        )
        _zoom(s, tags[box.name], s.t("tag", "标签"))
    numbers = [tags[box.name].number for box in asked]
    if numbers[1:]:
        s.say(f"Together, {total(numbers)}.", f"加起来，{total(numbers)}。")
    return Solved({"marks": marks, "asked": [box.name for box in asked]}, str(sum(numbers)))
