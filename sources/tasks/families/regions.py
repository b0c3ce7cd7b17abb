"""Regions between constraints or curves: the picture shows which boundaries count."""

import math
from fractions import Fraction
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

from sources.tasks.script import Script, Solved, mark, point

_SLOPES = (4 - 1j, 3 - 1j, 2 - 1j, 3 - 2j, 1 - 1j, 2 - 3j, 1 - 2j, 1 - 3j)
_COLOURS = ("blue", "green", "orange", "purple", "brown", "teal")


class _Line(NamedTuple):
    a: int
    b: int
    c: int

    def at(self, place: complex) -> int:
        return round(self.a * place.real + self.b * place.imag)

    @property
    def form(self) -> str:
        return " + ".join(f"{'' if k == 1 else k}{v}" for k, v in ((self.a, "x"), (self.b, "y")))

    def worked(self, place: complex) -> str:
        return (
            f"${self.a} \\cdot {place.real:g} + {self.b} \\cdot {place.imag:g} = {self.at(place)}$"
        )

    def ends(self, side: int) -> list[complex]:
        """Where it enters and leaves the plot."""
        top, right = min(side, self.c / self.b), min(side, self.c / self.a)
        return [
            complex((self.c - self.b * top) / self.a, top),
            complex(right, (self.c - self.a * right) / self.b),
        ]


def _through(place: complex, way: complex) -> _Line:
    line = _Line(round(-way.imag), round(way.real), 0)
    return line._replace(c=line.at(place))


def make(s: Script) -> Solved:
    if s.level == 1:
        return _box(s)
    if s.level == 2 and s.rng.random() < 0.5:
        return _area(s)
    corners, lines, spare, goal = _programme(s.rng, *s.by_level((), (2, 1), (3, 1), (3, 2), (4, 2)))
    side = round(max(corners[0].imag, corners[-1].real)) + 3
    _pose(s, goal, [f"({k}) ${line.form} \\le {line.c}$" for k, line in enumerate(lines, 1)])
    s.say(
        "«The maximum of a linear function is at a corner of the feasible region.|"
        "A linear objective is largest at some corner of the allowed region.»",
        "«线性函数的最大值在可行域的顶点处取得。|目标函数是线性的，"
        "最大值一定出现在可行域的某个顶点。»",
    )
    s.decide(
        f"«I cannot tell from the inequalities which crossings of these {len(lines)} lines are "
        f"corners|Some of these {len(lines)} constraints may not bound it at all», "
        "so I'll «draw the region|plot them».",
        f"«光看不等式，分不清这{len(lines)}条直线的哪些交点是顶点|"
        f"这{len(lines)}个约束未必都起作用»，«把可行域画出来|先作图»。",
    )
    marks = [
        mark("axes", 0j, complex(side, side), 1, 1, 480, 480, text="x; y"),
        mark("polygon", 0j, *corners, "sky tint thin"),
    ]
    marks += [
        mark("line", *line.ends(side), colour)
        for line, colour in zip(lines, _COLOURS, strict=False)
    ]
    marks += [
        mark(
            "text",
            complex(side * 0.8, side * (0.96 - 0.05 * k)),
            colour,
            "small right",
            text=f"({k + 1}) {line.form} = {line.c}",
        )
        for k, (line, colour) in enumerate(zip(lines, _COLOURS, strict=False))
    ]
    numbers = [
        lines.index(_through(a, (b - a) / math.gcd(round((b - a).real), round((b - a).imag)))) + 1
        for a, b in pairwise(corners)
    ]
    edge = s.series(
        s.t(f"along ({k}) to {point(end)}", f"沿({k})到{point(end)}")
        for k, end in zip(numbers, corners[1:], strict=True)
    )
    s.draw(
        marks,
        f"‹The {len(lines)} boundary lines on a unit grid, with a colour key. "
        "The region under all of them in the first quadrant is shaded. "
        f"Its upper edge|The upper edge of the region› runs from {point(corners[0])} {edge}.",
        f"‹单位网格上画着{len(lines)}条边界直线，配有颜色图例。"
        f"第一象限中位于所有直线下方的区域涂了色，它|可行域›的上边界从{point(corners[0])}起，"
        f"{edge}。",
    )
    idle = s.listed(f"({k})" for k, line in enumerate(lines, 1) if line in spare)
    s.say(
        f"{'Lines' if spare[1:] else 'Line'} {idle} never {'touch' if spare[1:] else 'touches'} "
        f"the region, so I can ignore {'them' if spare[1:] else 'it'}.",
        f"直线{idle}碰不到可行域，可以不管。",
    )
    best = max(corners, key=goal.at)
    if s.level < 4:
        s.decide(
            f"«Apart from the origin there are only {len(corners)} corners|The corners are all on "
            "grid points», so «I can simply try each|trying each needs no more drawing».",
            f"«除原点外只有{len(corners)}个顶点|顶点都落在格点上»，«逐个代入就行|直接代入比较，"
            "不必再画»。",
        )
        tried = s.clauses(
            s.t(f"{point(each)} gives {goal.worked(each)}", f"{point(each)}处为{goal.worked(each)}")
            for each in corners
        )
        s.say(
            f"The origin gives 0; {tried}. The largest is {goal.at(best)}.",
            f"原点处为0；{tried}。最大的是{goal.at(best)}。",
        )
    else:
        _slide(
            s,
            goal,
            best,
            side,
            [
                (numbers[k], lines[numbers[k] - 1])
                for k in (corners.index(best) - 1, corners.index(best))
            ],
        )
    return Solved(
        {"kind": "programme", "lines": sorted(lines), "goal": goal[:2]}, str(goal.at(best))
    )


def _programme(
    rng: Random, edges: int, idle: int
) -> tuple[list[complex], list[_Line], list[_Line], _Line]:
    while True:
        *ways, aim = rng.sample(_SLOPES, edges + idle + 1)
        steps = [way * rng.randint(1, 3) for way in sorted(ways[:edges], key=_SLOPES.index)]
        corners = list(accumulate(steps, initial=complex(0, -sum(steps).imag)))
        goal = _through(0, aim * rng.randint(1, 5))
        is_inner = max(corners, key=goal.at) in corners[1:-1]
        if max(corners[0].imag, corners[-1].real) <= 13 and (
            is_inner or (edges + idle < 5 and rng.random() < 0.3)
        ):
            break
    lines = [
        _through(corner, way)
        for corner, way in zip(corners, sorted(ways[:edges], key=_SLOPES.index), strict=False)
    ]
    outer = (
        max((_through(corner, way) for corner in corners), key=lambda line: line.c)
        for way in ways[edges:]
    )
    spare = [line._replace(c=line.c + max(line.a, line.b) + rng.randint(0, 1)) for line in outer]
    return corners, rng.sample(lines + spare, edges + idle), spare, goal


def _pose(s: Script, goal: _Line, constraints: list[str]) -> None:
    listing = "\n".join(constraints)
    s.ask(
        f"«Find the maximum of|Maximise|Find the largest value of» $z = {goal.form}$, "
        f"«subject to|given» $x \\ge 0$, $y \\ge 0$ and:\n{listing}",
        f"«求|试求»$z = {goal.form}$的最大值，其中$x \\ge 0$，$y \\ge 0$，且满足：\n{listing}",
    )


def _slide(
    s: Script, goal: _Line, best: complex, side: int, meeting: list[tuple[int, _Line]]
) -> None:
    s.say(
        f"Points with the same $z$ lie on a line ${goal.form} = z$, "
        "which moves outwards as $z$ grows.",
        f"$z$相同的点在直线${goal.form} = z$上，$z$越大，直线越靠外。",
    )
    s.decide(
        "«Rather than try every corner|To see which corner it leaves last», "
        "I'll slide such a line across the region.",
        "«与其逐个顶点去试，不如|为了看出它最后离开哪个顶点，»把这条直线向外平移。",
    )
    marks = [
        mark(
            "line",
            *goal._replace(c=round(goal.at(best) * share)).ends(side),
            "red dashed",
            "thin" * (share < 1),
        )
        for share in (0.4, 0.7, 1)
    ]
    s.draw(
        [*marks, mark("dot", best, "red bold")],
        "‹Three parallel dashed red lines are added. The outermost touches the region only at a "
        "red dot, at|Comparing its slope with those of the edges, "
        f"it last touches the region at› {point(best)}.",
        "‹添了三条平行的红色虚线，最外面一条与可行域只有一个公共点，用红点标出，"
        f"位于|比较它与各边的斜率，最后的公共点是›{point(best)}。",
        on=1,
    )
    (j, first), (k, second) = meeting
    s.say(
        f"That is the corner where ({j}) meets ({k}), and it fits both: "
        f"{first.worked(best)} and {second.worked(best)}. There the objective is "
        f"{goal.worked(best)}.",
        f"这是({j})与({k})的交点，代入验证：{first.worked(best)}，{second.worked(best)}。"
        f"此处目标函数的值为{goal.worked(best)}。",
    )


def _box(s: Script) -> Solved:
    goal = _Line(s.rng.randint(1, 12), s.rng.randint(1, 12), 0)
    limits = [
        (name, s.rng.randint(2, 5), bound)
        for name in "xy"
        for bound in s.rng.sample(range(2, 14), s.rng.randint(1, 3))
    ]
    s.rng.shuffle(limits)
    _pose(
        s,
        goal,
        [
            f"({k}) ${times}{name} \\le {times * bound}$"
            for k, (name, times, bound) in enumerate(limits, 1)
        ],
    )
    s.say(
        "«Both coefficients are positive, so I want $x$ and $y$ as large as they can be.|"
        "The objective grows with $x$ and with $y$, so each should be pushed to its limit.»",
        "«两个系数都是正的，$x$和$y$都是越大越好。|目标函数随$x$和$y$增大，两者都应取到上限。»",
    )
    s.decide(
        "«Each constraint has only one variable|No constraint ties $x$ to $y$», "
        "so «I can treat them separately without a graph|there is no need to draw the region».",
        "«每个约束只含一个变量|没有哪个约束把$x$和$y$联系起来»，«分开处理就行，"
        "不必作图|用不着画可行域»。",
    )
    best = complex(*(min(bound for name, _, bound in limits if name == each) for each in "xy"))
    told = s.listed(f"${name} \\le {bound}$" for name, _, bound in limits)
    s.say(
        f"They say {told}. So the best point is {point(best)}, which gives {goal.worked(best)}.",
        f"它们分别给出{told}，所以最优点是{point(best)}，此时{goal.worked(best)}。",
    )
    lines = sorted(
        (times * (name == "x"), times * (name == "y"), times * bound)
        for name, times, bound in limits
    )
    return Solved({"kind": "programme", "lines": lines, "goal": goal[:2]}, str(goal.at(best)))


def _area(s: Script) -> Solved:
    rng = s.rng
    scale, width, start = rng.randint(1, 4), rng.randint(1, 3), rng.randint(-4, 4)
    height = scale * width**2
    run = rng.choice([each for each in range(1, 10) if height % each == 0])
    slope, meet, end = height // run, start + width, start + width + run
    square = f"(x {'-' if start > 0 else '+'} {abs(start)})^2" if start else "x^2"
    curve = f"{scale if scale > 1 else ''}{square}"
    line = f"-{slope if slope > 1 else ''}x" + f" {'+' if end > 0 else '-'} {abs(slope * end)}" * (
        end != 0
    )
    s.ask(
        f"«Find|Work out» the area of the region in which $x \\ge {start}$, $y \\ge 0$, "
        f"$y \\le {curve}$ and $y \\le {line}$.",
        f"求同时满足$x \\ge {start}$，$y \\ge 0$，$y \\le {curve}$，$y \\le {line}$的区域的面积。",
    )
    s.say(
        "The region lies under both graphs, so its top is whichever of them is lower.",
        "这个区域在两条图像的下方，上边界是两者中较低的那一条。",
    )
    s.decide(
        "«To see where each is the lower one, and where the region ends,|"
        "The limits of the integral depend on how they cross, so» I'll sketch both.",
        "«为了看清哪一段谁在下、区域到哪里为止|积分的上下限取决于它们怎样相交»，"
        "先把两条图像画出来。",
    )
    step = 1 + height // 12
    s.draw(
        [
            mark(
                "axes",
                complex(start - 1),
                complex(end + 1, height + 2 * step),
                1,
                step,
                text="x; y",
            ),
            f"area {start} {meet} sky: {curve}",
            f"area {meet} {end} sky: {line}",
            f"curve blue: {curve}",
            f"curve red: {line}",
            mark("dot", complex(meet, height), "right", text=point(complex(meet, height))),
        ],
        "‹A blue parabola and a falling red line, with the region under both shaded. "
        f"|›The parabola rises from ({start}, 0) and meets the line at ({meet}, {height}). "
        f"The line reaches the x-axis at ({end}, 0).",
        f"‹一条蓝色抛物线和一条下降的红色直线，两者下方的区域涂了色。|›抛物线从({start}, 0)升起，"
        f"与直线交于({meet}, {height})；直线与x轴交于({end}, 0)。",
    )
    under, triangle = Fraction(scale * width**3, 3), Fraction(run * height, 2)
    integral = f"$\\int_{{{start}}}^{{{meet}}} {curve}\\,dx = {under}$"
    s.say(
        f"Both formulas do give {height} at $x = {meet}$, so the region splits there. "
        f"To the left the parabola is the top, and {integral}. "
        f"To the right is a triangle of base {run} and height {height}, with area ${triangle}$. "
        f"Together, ${under} + {triangle} = {under + triangle}$.",
        f"$x = {meet}$时两式的值确实都是{height}，区域就在这里分成两块。左边以抛物线为顶，"
        f"{integral}；右边是底为{run}、高为{height}的三角形，面积为${triangle}$。"
        f"合起来是${under} + {triangle} = {under + triangle}$。",
    )
    return Solved(
        {"kind": "area", "scale": scale, "start": start, "slope": slope, "end": end},
        str(under + triangle),
        {"rule": "numbers", "within": 0.005},
    )
