"""Inequalities in factors, solved with a chart of each factor's sign."""

import math
from itertools import groupby, pairwise
from random import Random
from typing import NamedTuple

from sources.tasks.script import Script, Solved, mark, num

_RELATIONS = {(1, True): "\\ge", (1, False): ">", (-1, True): "\\le", (-1, False): "<"}
_Span = tuple[float, float]
"""Its ends are whole if they belong to it, and half a unit inside if they do not."""


class _Factor(NamedTuple):
    root: int
    is_flipped: bool = False
    is_squared: bool = False
    is_below: bool = False

    def sign(self, x: float) -> int:
        plain = ((x > self.root) - (x < self.root)) * (-1 if self.is_flipped else 1)
        return plain**2 if self.is_squared else plain

    def written(self, x: str) -> str:
        inner = (
            f"{self.root} - {x}"
            if self.is_flipped
            else f"{x} {'-' if self.root > 0 else '+'} {abs(self.root)}"
        )
        return f"({inner}){'^2' * self.is_squared}"


class _Inequality(NamedTuple):
    factors: list[_Factor]
    side: int
    is_weak: bool

    def holds(self, x: float) -> bool:
        if any(each.is_below and each.root == x for each in self.factors):
            return False
        sign = math.prod(each.sign(x) for each in self.factors)
        return sign == self.side or (self.is_weak and not sign)

    def written(self, x: str, extra: str = "") -> str:
        top, bottom = (
            "".join(each.written(x) for each in self.factors if each.is_below == below)
            for below in (False, True)
        )
        bottom = bottom[1:-1] if bottom.count("(") == 1 else bottom
        whole = f"\\dfrac{{{top}}}{{{bottom}}}" if bottom else extra + top
        return f"${whole} {_RELATIONS[self.side, self.is_weak]} 0$"


def make(s: Script) -> Solved:
    x = s.rng.choice("xxxtu")
    while True:
        system = [
            _inequality(s.rng, *each)
            for each in s.by_level(
                [(1, 0, 0)], [(4, 0, 0)], [(4, 1, 0)], [(6, 2, 1)], [(4, 1, 0), (4, 1, 0)]
            )
        ]
        spans = _solution(system)
        alone = [_solution([each]) for each in system]
        if (
            spans
            and all(a != b for each in (spans, *alone) for a, b in each)
            and not (system[1:] and spans in alone)
        ):
            break
    positives = (
        [f"({x}^2 + {each})" for each in s.rng.sample(range(1, 13), s.rng.randint(2, 4))]
        if s.level == 1
        else []
    )
    both = s.listed(each.written(x, "".join(positives)) for each in system)
    if system[1:]:
        s.ask(
            f"«Find all|Find the» real ${x}$ that satisfy both {both}. "
            "Give the answer as intervals.",
            f"求同时满足{both}的实数${x}$的范围，用区间表示。",
        )
    else:
        s.ask(
            f"«Solve|Solve the inequality|Find all real ${x}$ with» {both}. "
            "«Give the answer in interval notation|Write the solution as intervals».",
            f"«解不等式|求解不等式»{both}，«用区间表示解集|把解集写成区间»。",
        )
    if s.level == 1:
        (factor,), relation = system[0].factors, _RELATIONS[system[0].side, system[0].is_weak]
        s.say(
            f"«A square plus a positive number is always positive|The factors with ${x}^2$ are "
            f"positive for every ${x}$», so only ${factor.written(x)}$ can change the sign.",
            f"«平方加正数恒为正|含${x}^2$的因式对一切${x}$都为正»，"
            f"能改变符号的只有${factor.written(x)}$。",
        )
        s.decide(
            "«With one factor and one zero|Since the sign changes only once», "
            "«a sign chart would add nothing|I need no chart».",
            "«只有一个因式、一个零点|符号只变一次»，«不必列符号表|用不着画表»。",
        )
        solved = _RELATIONS[system[0].side * (-1 if factor.is_flipped else 1), system[0].is_weak]
        s.say(
            f"I need ${factor.written(x)[1:-1]} {relation} 0$, "
            f"that is ${x} {solved} {factor.root}$.",
            f"只需${factor.written(x)[1:-1]} {relation} 0$，即${x} {solved} {factor.root}$。",
        )
    for index, each in enumerate(system if s.level > 1 else ()):
        if system[1:]:
            s.say(
                ("I'll solve them one at a time, starting with the first.", "Now the second.")[
                    index
                ],
                ("两个分开解，先看第一个。", "再看第二个。")[index],
            )
        _chart(s, each, x)
    if system[1:]:
        _overlap(s, alone, spans)
    return Solved(
        {"system": [each.written("x", "".join(positives).replace(x, "x")) for each in system]},
        _written(spans),
        {"rule": "intervals"},
    )


def _inequality(rng: Random, size: int, below: int, squared: int) -> _Inequality:
    roots = rng.sample([each for each in range(-9, 10) if each], size)
    factors = [
        _Factor(root, root > 0 and rng.random() < 0.4, k < squared, k >= size - below)
        for k, root in enumerate(roots)
    ]
    return _Inequality(rng.sample(factors, size), rng.choice((1, -1)), rng.random() < 0.5)


def _solution(system: list[_Inequality]) -> list[_Span]:
    tried = groupby(
        (k / 2 for k in range(-20, 21)), lambda x: all(each.holds(x) for each in system)
    )
    return [(run[0], run[-1]) for holds, same in tried if holds and (run := list(same))]


def _written(spans: list[_Span]) -> str:
    return " ∪ ".join(
        ("(−∞" if a == -10 else f"{'(' if a % 1 else '['}{num(math.floor(a))}")
        + ", "
        + ("+∞)" if b == 10 else f"{num(math.ceil(b))}{')' if b % 1 else ']'}")
        for a, b in spans
    )


def _chart(s: Script, inequality: _Inequality, x: str) -> None:
    factors = sorted(inequality.factors)
    roots, size = [each.root for each in factors], len(factors)
    samples = [roots[0] - 0.5, *(root + 0.5 for root in roots)]
    s.say(
        f"The factors «are zero|vanish» at {s.listed(map(num, roots))}, "
        f"which cut the line into {size + 1} intervals.",
        f"各因式的零点是{s.listed(map(num, roots))}，把数轴分成{size + 1}段。",
    )
    s.decide(
        f"«That is {size} signs to track in each interval|With {size} factors it is easy to drop "
        "a minus», so I'll «make a sign chart|set them out in a chart».",
        f"«每一段都要看{size}个符号|因式有{size}个，容易漏掉负号»，"
        "«列一张符号表|画表把符号排出来»。",
    )
    marks = [
        mark("view", -1.9 - 1j, complex(size + 1.2, size + 0.2), 62 * (size + 3), 42 * (size + 1)),
        mark("arrow", 0j, complex(size + 1)),
    ]
    marks += [
        mark("line", complex(k, -0.15), complex(k, size), "grey thin") for k in range(1, size + 1)
    ]
    marks.append(mark("row", 1 - 0.5j, size - 0.5j, text="; ".join(map(num, roots))))
    rows = []
    for y, factor in enumerate(factors):
        signs = ["+" if factor.sign(each) > 0 else "−" for each in samples]
        label = factor.written(x).replace("^2", "²").replace("-", "−")
        marks += [
            mark("text", complex(-0.9, y + 0.55), text=label),
            mark(
                "row",
                complex(0.5, y + 0.55),
                complex(size + 0.5, y + 0.55),
                "blue big",
                text="; ".join(signs),
            ),
        ]
        rows.append(f"{label}: {' '.join(signs)}")
    s.draw(
        marks,
        f"‹A sign chart, with the {size} zeros along a number line and a row for each factor. "
        f"|›Signs from left to right: {s.clauses(rows)}.",
        f"‹一张符号表，上方的数轴标着{size}个零点，每个因式占一行。|›从左到右的符号："
        f"{s.clauses(rows)}。",
    )
    minuses = [sum(each.sign(sample) < 0 for each in factors) for sample in samples]
    ends = pairwise(["−∞", *map(num, roots), "+∞"])
    good = s.listed(
        f"({a}, {b})"
        for (a, b), number in zip(ends, minuses, strict=True)
        if (-1) ** number == inequality.side
    )
    parity, sign = (
        (s.t("even", "偶"), s.t("positive", "正"))
        if inequality.side > 0
        else (s.t("odd", "奇"), s.t("negative", "负"))
    )
    s.say(
        "‹«Going down each column|Column by column»|Interval by interval›, "
        f"the minus signs number {s.listed(minuses)}. The whole is {sign} where that is {parity}: "
        f"on {good}.",
        f"‹«逐列数负号|每一列的负号»|各段的负号›，个数依次是{s.listed(minuses)}。"
        f"个数为{parity}数时整个式子为{sign}，即{good}。",
    )
    s.decide(
        "«Only the end points are left, and they follow from the formula|What remains is whether "
        "the zeros count, which the formula tells me», so I need not draw them.",
        "«只剩端点要判断，看式子就知道|剩下的是零点取不取，由式子就能确定»，不用再画。",
    )
    tops, poles = (
        [num(each.root) for each in factors if each.is_below == below] for below in (False, True)
    )
    if not inequality.is_weak:
        s.say("The inequality is strict, so no end point counts.", "不等号是严格的，端点都不取。")
    elif poles:
        s.say(
            f"Equality is allowed, so {s.listed(tops)} count, but not {s.listed(poles)}, "
            "where the denominator is zero.",
            f"可以取等号，所以{s.listed(tops)}要取；{s.listed(poles)}使分母为零，不能取。",
        )
    else:
        s.say("Equality is allowed, so all the zeros count.", "可以取等号，所以零点都要取。")
    s.say(
        f"That gives {_written(_solution([inequality]))}.",
        f"得到{_written(_solution([inequality]))}。",
    )


def _overlap(s: Script, alone: list[list[_Span]], spans: list[_Span]) -> None:
    s.decide(
        "«Each solution comes in several pieces|The two sets have many ends to compare», "
        "so I'll put one above the other to see where they overlap.",
        "«两个解集都分成好几段|要比较的端点很多»，把它们上下对齐画在数轴上，看哪里重叠。",
    )
    marks = ["axes -10,0 10,3 1 0 620 120"]
    for y, colour, some in zip((2j, 1j), ("blue", "orange"), alone, strict=True):
        for a, b in some:
            marks.append(mark("line", math.floor(a) + y, math.ceil(b) + y, colour, "bold"))
            marks += [
                mark("dot", whole + y, colour, "thin" if end % 1 else "bold")
                for end, whole in ((a, math.floor(a)), (b, math.ceil(b)))
                if abs(end) < 10
            ]
    first, second, shared = (s.listed(_written(each).split(" ∪ ")) for each in (*alone, spans))
    s.draw(
        marks,
        f"‹A number line from −10 to 10, with blue bars on {first}, "
        f"and below them orange bars on {second}. Included ends are filled dots, "
        "and the others are hollow.|›",
        f"‹从−10到10的数轴，蓝色线段是{first}，下方的橙色线段是{second}。取到的端点是实心点，"
        "取不到的是空心点。|›",
    )
    s.say(
        f"‹Both colours are present|Both hold› on {shared}, and nowhere else.",
        f"‹两种颜色都有|两者都成立›的只有{shared}。",
    )
