"""Images in thin lenses, found by drawing two rays on a grid, one lens after another."""

from random import Random
from typing import NamedTuple

from sources.tasks.script import Script, Solved, count, mark, num, point

_HEIGHT = 6
_COLOURS = ("red", "purple", "orange")


class _Lens(NamedTuple):
    x: int
    focus: int
    """Negative if it diverges."""

    def image(self, tip: complex) -> complex:
        return self.x + (tip - self.x) * self.focus / (self.focus + tip.real - self.x)


def make(s: Script) -> Solved:
    while not (made := _bench(s.rng, s.level)):
        pass
    lenses, tips = made
    right = round(
        max(*(tip.real for tip in tips), *(lens.x + abs(lens.focus) for lens in lenses))
    ) + s.rng.randint(2, 3)
    scale = min(30, 880 // right)
    grid = [
        mark(
            "axes",
            complex(0, -_HEIGHT - 1),
            complex(right, _HEIGHT + 1),
            1,
            1,
            right * scale,
            14 * 26,
            text="x; y",
        ),
        _arrow(tips[0], "green"),
    ]
    if s.level == 3 and s.rng.random() < 0.5 and tips[1].real > lenses[0].x:
        return _find_lens(s, grid, lenses[0], tips)
    several = len(lenses) > 1
    s.ask(
        "The green arrow is an object in front of "
        f"{('a thin lens', 'two thin lenses', 'three thin lenses')[len(lenses) - 1]}, "
        f"drawn to scale with {'their' if several else 'its'} focal points. "
        "«Use the principal rays to find|By following rays, "
        f"find» the coordinates of the tip of {'the final' if several else 'its'} image.",
        f"图中绿色箭头是物体，右侧有{'一两三'[len(lenses) - 1]}个薄透镜，焦点已按比例标出。"
        f"«利用特殊光线|根据光路»，求{'最终的' * several}像的箭头尖端的坐标。",
    )
    told = []
    for k, lens in enumerate(lenses, 1):
        tag, foci = str(k) * several, (lens.x - abs(lens.focus), lens.x + abs(lens.focus))
        grid += [
            *_drawn(lens, f"L{tag}"),
            *(mark("dot", complex(x), "blue small below", text=f"F{tag}") for x in foci),
        ]
        told.append(
            s.t(
                f"L{tag}, a {'converging' if lens.focus > 0 else 'diverging'} lens, "
                f"is at x = {lens.x}, with its focal points F{tag} at x = {foci[0]} and x = "
                f"{foci[1]}.",
                f"{'凸' if lens.focus > 0 else '凹'}透镜L{tag}在x = {lens.x}处，"
                f"焦点F{tag}在x = {foci[0]}和x = {foci[1]}处。",
            )
        )
    s.show(
        grid,
        "A unit grid, with the optical axis along y = 0. A green arrow stands on the axis with "
        f"its tip at {point(tips[0])}. {' '.join(told)}",
        f"单位网格，主光轴是y = 0。绿色箭头立在轴上，尖端在{point(tips[0])}。{''.join(told)}",
    )
    if s.level == 1:
        (lens,), away = lenses, 2 * lenses[0].focus
        s.say(
            f"The focal length is {lens.focus}, and the object is {away} from the lens, "
            "which is exactly twice that.",
            f"焦距是{lens.focus}，物距是{away}，正好是两倍焦距。",
        )
        s.decide(
            "«That is the standard case whose rays I know|The rays for an object at 2f are a "
            "known result», so «I need not draw them|no construction is needed».",
            "«这是熟知的特殊情形|物在二倍焦距处的光路是现成的结论»，«不必作图|不用再画光线»。",
        )
        s.say(
            "They meet at 2f on the other side, in an inverted image of the same size: "
            f"at x = {lens.x} + {away} = {lens.x + away}, and y = {num(tips[1].imag)}.",
            f"光线会聚在另一侧二倍焦距处，成倒立等大的像：x = {lens.x} + {away} = "
            f"{lens.x + away}，y = {num(tips[1].imag)}。",
        )
    for k, lens in enumerate(lenses if s.level > 1 else ()):
        _trace(s, lens, f"L{str(k + 1) * several}", tips[k], tips[k + 1], k, right)
    if s.level > 1:
        s.decide(
            "«No lens is left for the light to pass|The light meets no further lens», "
            "so «there is nothing more to trace|the construction is finished».",
            "«后面没有透镜了|光线不再经过别的透镜»，«不用再画|作图到此为止»。",
        )
        s.say(f"The tip of the image is at {point(tips[-1])}.", f"像的尖端就在{point(tips[-1])}。")
    return Solved({"lenses": lenses, "tip": (tips[0].real, tips[0].imag)}, point(tips[-1]))


def _bench(rng: Random, level: int) -> tuple[list[_Lens], list[complex]] | None:
    """Every tip is on a grid point, and every image but the last is real."""
    number, lenses = max(1, level - 2), list[_Lens]()
    tips = [
        complex(
            rng.randint(1, 12 if level < 4 else 3),
            rng.choice((1, 1, -1)) * rng.randint(2, _HEIGHT - 1),
        )
    ]
    for k in range(number):
        may_be_virtual, tip = level > 2 and k == number - 1, tips[-1]
        options = [
            _Lens(round(tip.real) + away, focus)
            for focus in range(-8 if may_be_virtual else 2, 9)
            for away in range(2, 15 if level < 4 else 11)
            if abs(focus) > 1
            and away != focus
            and (away > focus or may_be_virtual)
            and (away == 2 * focus) == (level == 1)
            and away * focus % (away - focus) == 0
            and tip.imag * focus % (away - focus) == 0
            and 2 <= abs(tip.imag * focus / (away - focus)) <= _HEIGHT
            and round(tip.real) + away - abs(focus) > (lenses[-1].x + lenses[-1].focus if k else 0)
        ]
        if not options:
            return None
        lenses.append(lens := rng.choice(options))
        tips.append(image := lens.image(tip))
        if not (lenses[-2].x if k else 0) < image.real < 44 or lens.x > 44:
            return None
    return lenses, tips


def _arrow(tip: complex, colour: str) -> str:
    return mark("arrow", complex(tip.real), tip, colour, "bold")


def _drawn(lens: _Lens, name: str) -> list[str]:
    """A converging lens has arrowheads that point out, and a diverging one heads that point in."""
    ends = [complex(lens.x, side * (_HEIGHT + 0.6)) for side in (1, -1)]
    barbs = [(end, -0.35j * (1 if end.imag * lens.focus > 0 else -1)) for end in ends]
    return [
        mark("line", *ends, "blue"),
        *(mark("line", end + back - 0.3, end, end + back + 0.3, "blue") for end, back in barbs),
        mark("text", complex(lens.x, _HEIGHT + 1.6), "blue", text=name),
    ]


def _onward(start: complex, way: complex, stop: float) -> complex:
    """As far as x = stop, or the edge of the grid."""
    room = (_HEIGHT + 1 - start.imag * (1 if way.imag > 0 else -1)) / abs(way.imag)
    return start + way * min((stop - start.real) / way.real, room)


def _trace(
    s: Script, lens: _Lens, name: str, tip: complex, image: complex, index: int, right: int
) -> None:
    is_real, colour = image.real > lens.x, _COLOURS[index]
    bend, centre, focus = complex(lens.x, tip.imag), complex(lens.x), lens.x + lens.focus
    if index:
        s.say(f"That image is the object for {name}.", f"这个像就是{name}的物。")
    else:
        s.say("A ray through the centre of a lens goes straight on.", "过光心的光线方向不变。")
    if lens.focus > 0:
        s.say(
            f"A ray parallel to the axis is bent by {name} through its far focal point, "
            f"at x = {focus}.",
            f"平行于主轴的光线经{name}折射后，通过另一侧x = {focus}处的焦点。",
        )
    else:
        s.say(
            f"{name} diverges, so a ray parallel to the axis leaves it as if from the near focal "
            f"point, at x = {focus}.",
            f"{name}是凹透镜，平行于主轴的光线折射后，像是从同侧x = {focus}处的焦点发出的。",
        )
    s.decide(
        f"«To find where the two rays from {point(tip)} meet,|"
        "The image is where the two rays cross, so» I'll draw them on the grid.",
        f"«为了找到从{point(tip)}发出的两条光线的交点|像在两条光线的交点处»，"
        "«在网格上把它们画出来|作出光路图»。",
    )
    stop = min(right, (image.real if is_real else lens.x) + (1.5 if is_real else 4))
    marks = [_arrow(tip, "grey")] * bool(index)
    marks += [
        mark("arrow", tip, bend, _onward(bend, (focus - bend) / lens.focus, stop), colour),
        mark("arrow", tip, _onward(centre, centre - tip, stop), colour),
    ]
    marks += [
        mark("line", each, image, colour, "dashed thin") for each in (bend, centre) if not is_real
    ]
    meeting = (
        s.t(f"They cross at {point(image)}.", f"两条光线交于{point(image)}。")
        if is_real
        else s.t(
            f"They spread apart, and their dashed backward extensions cross at {point(image)}.",
            f"两条光线是发散的，它们的反向延长线（虚线）交于{point(image)}。",
        )
    )
    u, v, f = num(lens.x - tip.real), num(image.real - lens.x), num(lens.focus)
    law = s.t(
        f"Their meeting obeys 1/u + 1/v = 1/f. With u = {u} and f = {f}, v = {v}, "
        "and heights scale by −v/u.",
        f"两条光线的交点满足1/u + 1/v = 1/f。u = {u}，f = {f}，得v = {v}，高度变为−v/u倍。",
    )
    start = s.t("a grey arrow's tip at ", "灰色箭头的尖端") * bool(index)
    s.draw(
        [*marks, mark("dot", image)],
        f"‹The given picture, with two {colour} rays from {start}{point(tip)}. "
        f"One runs level to {point(bend)} and bends there, and the other goes through "
        f"{point(centre)}. {meeting}|{law}›",
        f"‹图上从{start}{point(tip)}画出两条{s.colour(colour)}光线。"
        f"一条水平射到{point(bend)}后偏折，另一条穿过{point(centre)}。{meeting}|{law}›",
        on=1,
    )
    kind, side = (
        (s.t("real", "实"), s.t("behind", "右"))
        if is_real
        else (s.t("virtual", "虚"), s.t("in front of", "左"))
    )
    away, level = (
        round(abs(image.real - lens.x)),
        s.t("above", "上") if image.imag > 0 else s.t("below", "下"),
    )
    s.say(
        f"So {name} forms a {kind} image {count(away, 'unit')} {side} it, "
        f"with the tip {num(abs(image.imag))} units {level} the axis.",
        f"所以{name}在它{side}侧{away}格处成{kind}像，"
        f"尖端在主轴{level}方{num(abs(image.imag))}格。",
    )


def _find_lens(s: Script, grid: list[str], lens: _Lens, tips: list[complex]) -> Solved:
    (tip, image), bend = tips, complex(lens.x, tips[0].imag)
    s.ask(
        "A thin converging lens, which is not shown, forms the orange image of the green object. "
        "The x-axis is its optical axis. Find its focal length, in grid units.",
        "一个薄凸透镜（图中未画出）使绿色物体成橙色的像，x轴是它的主光轴。"
        "求它的焦距（以格为单位）。",
    )
    s.show(
        [*grid, _arrow(image, "orange")],
        "A unit grid with two arrows standing on the x-axis: "
        f"a green one with its tip at {point(tip)}, and an orange one with its tip at "
        f"{point(image)}.",
        f"单位网格，x轴上立着两个箭头：绿色的尖端在{point(tip)}，橙色的尖端在{point(image)}。",
    )
    s.say(
        "I first need the lens's place. The ray through its centre goes straight from tip to tip.",
        "先要确定透镜的位置。过光心的光线从物的尖端直达像的尖端。",
    )
    s.decide(
        "«Where that ray cuts the axis is the centre, so|To see where it cuts the axis,»"
        " I'll join the tips.",
        "«它与主轴的交点就是光心|为了找到它与主轴的交点»，把两个尖端连起来。",
    )
    picture = s.draw(
        [mark("line", tip, image, "red")],
        f"‹A red line joins the two tips, and|That line› cuts the axis at x = {lens.x}.",
        f"‹一条红线连接两个尖端，|这条直线›与主轴交于x = {lens.x}。",
        on=1,
    )
    s.say(
        f"So the lens stands at x = {lens.x}. A ray that reaches it parallel to the axis must "
        "also go on to the image's tip, and passes the focal point on the way.",
        f"所以透镜在x = {lens.x}处。平行于主轴的光线折射后也要到达像的尖端，途中经过焦点。",
    )
    s.decide(
        "To find that point, I'll put in the lens and draw this ray.",
        "为了找到焦点，画上透镜和这条光线。",
    )
    focus = lens.x + lens.focus
    s.draw(
        [*_drawn(lens, "L"), mark("line", tip, bend, image, "purple")],
        f"‹The lens L is added in blue. A purple|This› ray runs level to {point(bend)}, "
        f"then to the orange tip, cutting the axis at x = {focus}.",
        f"‹添上了蓝色的透镜L。一条紫色|这条›光线水平射到{point(bend)}，再折向橙色尖端，"
        f"与主轴交于x = {focus}。",
        on=picture,
    )
    s.say(
        f"The focal length is {focus} − {lens.x} = {lens.focus}.",
        f"焦距为{focus} − {lens.x} = {lens.focus}。",
    )
    return Solved({"tip": (tip.real, tip.imag), "image": (image.real, image.imag)}, str(lens.focus))
