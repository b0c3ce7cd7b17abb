"""A journey in stages. Its velocity graph shows where it turns back, and its areas the distance."""

from itertools import accumulate, pairwise
from random import Random

from sources.tasks.script import Script, Solved, mark, num, point, total

_MOVERS = (
    ("cart", "小车"),
    ("robot", "机器人"),
    ("model train", "模型火车"),
    ("drone", "无人机"),
    ("shuttle", "穿梭车"),
)


def make(s: Script) -> Solved:
    stages, turns = s.by_level((s.rng.randint(3, 5), 0), (3, 1), (4, 1), (5, 2), (7, 3))
    while True:
        corners = _journey(s.rng, stages, s.level == 1)
        pieces = _pieces(corners)
        zeros = [b.real for (_, b), _ in pairwise(pieces) if b not in corners]
        if len(zeros) >= turns and (s.level == 1 or all(each % 1 == 0 for each in zeros)):
            break
    mover, asks_farthest = s.t(*s.rng.choice(_MOVERS)), s.level > 3 and s.rng.random() < 0.5
    areas = [(b - a).real * (a + b).imag / 2 for a, b in pieces]
    positions = list(accumulate(areas, initial=0.0))
    rates = [((b - a).real, (b - a).imag / (b - a).real) for a, b in pairwise(corners)]
    told = s.clauses(
        s.t(f"{num(rate)} m/s² for {time:g} s", f"{num(rate)} m/s²，持续{time:g} s")
        for time, rate in rates
    )
    start = num(corners[0].imag)
    s.ask(
        f"A {mover} moves along a straight «line|track», with «east|north» as positive. "
        f"Its velocity is {start} m/s at first. Its acceleration is then, in turn: {told}.",
        f"一{'架' if mover == '无人机' else '个' if mover == '机器人' else '辆'}{mover}沿直线运动，"
        f"取向«东|北»为正。初速度为{start} m/s，此后的加速度依次为：{told}。",
    )
    state = {
        "start": corners[0].imag,
        "stages": rates,
        "asked": "velocity" if s.level == 1 else "farthest" if asks_farthest else "distance",
    }
    if s.level == 1:
        s.ask(
            "«What is its velocity at the end?|Find its final velocity.»",
            "«求它的末速度。|它最后的速度是多少？»",
        )
        s.say(
            "Each stage changes the velocity by its acceleration times its duration.",
            "每个阶段速度的变化量等于加速度乘以时间。",
        )
        s.decide(
            "«Only the sum of those changes matters, not where it turns back|The final velocity "
            "needs no areas and no turning points», so «a graph would add nothing|I need no "
            "graph».",
            "«只需把这些变化量加起来，不用管何时掉头|求末速度用不到面积和掉头的时刻»，"
            "«不必画图像|用不着作图»。",
        )
        changes = [time * rate for time, rate in rates]
        s.say(
            f"The changes are {s.listed(map(num, changes))}, so it ends at "
            f"{total([corners[0].imag, *changes])} m/s.",
            f"变化量依次是{s.listed(map(num, changes))}，"
            f"末速度为{total([corners[0].imag, *changes])} m/s。",
        )
        return Solved(state, f"{num(corners[-1].imag)} m/s")
    if asks_farthest:
        s.ask(
            "What is the greatest distance from its starting point that it reaches?",
            "在整个过程中，它离出发点最远有多远？",
        )
    else:
        s.ask(
            "«What total distance does it travel?|How far does it travel in all, "
            "counting both directions?»",
            "«求它通过的总路程。|它一共走了多少路程？»",
        )
    s.say(
        "«It may turn back on the way, so I have to know when the velocity changes sign.|"
        "If the velocity changes sign, part of the way is covered backwards.»",
        "«它中途可能掉头，得知道速度何时变号。|速度一旦变号，就有一段是往回走的。»",
    )
    _graph(s, corners, pieces)
    s.say(
        f"‹The line crosses the axis|It turns back› at t = {s.listed(map(num, zeros))} s. "
        "Each piece's area is the distance covered in it.",
        f"‹图线|速度›在t = {s.listed(map(num, zeros))} s时‹穿过时间轴|变号›。"
        "每一块的面积就是那段时间的路程。",
    )
    worked = s.clauses(
        f"{chr(65 + k)}{s.t(', ', '：')}{_area(a, b)} = {num(abs(area))}"
        for k, ((a, b), area) in enumerate(zip(pieces, areas, strict=True))
    )
    s.say(f"In metres: {worked}.", f"以米为单位，{worked}。")
    s.decide(
        "«All the areas are known|I have every piece now», and «combining them needs no new "
        "graph|the rest is addition».",
        "«各块的面积都有了|每一段都已算出»，«合起来不需要新的图|剩下的只是加减»。",
    )
    if asks_farthest:
        answer, backwards = (
            max(map(abs, positions)),
            s.listed(chr(65 + k) for k, area in enumerate(areas) if area < 0),
        )
        s.say(
            f"Counting {backwards}, below the axis, as negative, "
            f"the position after each piece is {s.series(map(num, positions[1:]))}. "
            f"It moves one way within a piece, so the farthest is {num(answer)} m.",
            f"时间轴下方的{backwards}记为负，"
            f"各块结束时的位置依次是{s.series(map(num, positions[1:]))}。每一块内运动方向不变，"
            f"所以最远是{num(answer)} m。",
        )
    else:
        answer = sum(map(abs, areas))
        s.say(
            "Distance counts the pieces on both sides of the axis alike: "
            f"{total([abs(each) for each in areas])} m.",
            f"路程不分方向，时间轴上下的面积都要加：{total([abs(each) for each in areas])} m。",
        )
    return Solved(state, f"{num(answer)} m")


def _journey(rng: Random, stages: int, is_free: bool) -> list[complex]:
    """The corners of the graph, as time + velocity * 1j."""
    corners, last = [complex(0, rng.choice((0, 2, 3, 4, 5, 6, 8)))], None
    while len(corners) <= stages:
        time, rate, speed = rng.randint(2, 5), rng.randint(-4, 4), corners[-1].imag
        end = speed + time * rate
        is_whole = is_free or speed * end >= 0 or speed % rate == 0
        if (
            rate != last
            and 2 <= abs(end) <= 10
            and is_whole
            and (speed * end < 0 or rng.random() < 0.4)
        ):
            corners.append(complex(corners[-1].real + time, end))
            last = rate
    return corners


def _pieces(corners: list[complex]) -> list[tuple[complex, complex]]:
    cut = corners[:1]
    for a, b in pairwise(corners):
        if a.imag * b.imag < 0:
            cut.append(complex(a.real + a.imag * (b - a).real / (a - b).imag))
        cut.append(b)
    return list(pairwise(cut))


def _area(a: complex, b: complex) -> str:
    width, left, right = num((b - a).real), num(abs(a.imag)), num(abs(b.imag))
    if left == right:
        return f"{width} × {left}"
    return (
        f"{width} × ({left} + {right}) / 2"
        if a.imag and b.imag
        else f"{width} × {num(abs((a + b).imag))} / 2"
    )


def _graph(s: Script, corners: list[complex], pieces: list[tuple[complex, complex]]) -> None:
    s.decide(
        "«A velocity–time graph will show both the turns and the distances|On a graph of "
        "velocity against time the turns are crossings and the distances are areas», "
        "so I'll «draw one|plot it», each stage with its acceleration as the slope.",
        "«速度—时间图像能同时看出掉头的时刻和各段路程|在v-t图像上，掉头就是过零点，"
        "路程就是面积»，以各段的加速度为斜率«把它画出来|作图»。",
    )
    low, high = min(z.imag for z in corners) - 1, max(z.imag for z in corners) + 1
    marks = [
        mark(
            "axes",
            complex(0, low),
            complex(corners[-1].real + 1, high),
            1,
            1,
            max(420, 30 * corners[-1].real),
            24 * (high - low),
            text="t (s); v (m/s)",
        )
    ]
    for k, (a, b) in enumerate(pieces):
        outline = dict.fromkeys((complex(a.real), a, b, complex(b.real)))
        marks.append(
            mark(
                "polygon",
                *outline,
                "blue" if (a + b).imag > 0 else "orange",
                "tint thin small",
                text=chr(65 + k),
            )
        )
    spans = s.series(
        s.t(
            f"{chr(65 + k)} from {a.real:g} to {b.real:g}", f"{chr(65 + k)}从{a.real:g}到{b.real:g}"
        )
        for k, (a, b) in enumerate(pieces)
    )
    s.draw(
        [*marks, mark("line", *corners)],
        "‹A graph of v against t, in straight lines through|The pairs (t, "
        f"v) at the ends of the stages are› {s.series(map(point, corners))}. "
        "‹The area between it and the axis is shaded, blue above and orange below, "
        f"in lettered pieces|Cut the time into pieces›: {spans}.",
        f"‹v-t图像是一条折线，依次经过|各阶段端点的(t, v)是›{s.series(map(point, corners))}。"
        f"‹它与时间轴之间涂了色，上方蓝色、下方橙色，分成几块|把时间分成几块›：{spans}。",
    )
