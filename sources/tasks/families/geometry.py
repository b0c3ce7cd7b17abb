"""Angles and areas that open up once the right auxiliary line is drawn."""

import cmath
import math
from collections.abc import Sequence

from sources.tasks.script import Script, Solved, mark, num, view

_LEGS = {
    4: (3,),
    3: (4,),
    6: (8,),
    8: (6, 15),
    12: (5, 9, 16),
    15: (8, 20),
    16: (12,),
    20: (15, 21),
    24: (7, 10, 18, 32),
}
"""For each height, the runs that make a whole leg."""
_LETTERS = ("ABCD", "ABCD", "EFGH", "KLMN", "WXYZ")


def make(s: Script) -> Solved:
    kinds = s.by_level(
        [_triangle],
        [_zigzag, _circle, _trapezoid],
        [_zigzag, _zigzag, _trapezoid],
        [_zigzag],
        [_zigzag],
    )
    solved: Solved = s.rng.choice(kinds)(s, s.rng.choice(_LETTERS), s.rng.choice(("", "serif")))
    return solved


def _way(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


def _triangle(s: Script, letters: Sequence[str], face: str) -> Solved:
    (a, b, c, d), left, top = letters, s.rng.randint(35, 75), s.rng.randint(40, 80)
    reach = 4 * math.sin(math.radians(left + top)) / math.sin(math.radians(top))
    points = {a: _way(left) * reach, b: 0j, c: 4 + 0j, d: 6 + 0j}
    is_outer = s.rng.random() < 0.5
    wanted, given = (
        (f"∠{a}{c}{d}", f"∠{b} = {left}°") if is_outer else (f"∠{b}", f"∠{a}{c}{d} = {left + top}°")
    )
    s.ask(
        f"In triangle {a}{b}{c}, side {b}{c} is «extended|produced» beyond {c} to {d}. "
        f"«Given that|If» ∠{a} = {top}° and {given}, «find|work out» {wanted}.",
        f"«如图，|»在△{a}{b}{c}中，延长{b}{c}到点{d}。已知∠{a} = {top}°，{given}，"
        f"求{wanted}的度数。",
    )
    s.show(
        [
            view(points.values(), 0.7, 62, face),
            *(
                mark("dot", z, "above" if z.imag else "below", text=name)
                for name, z in points.items()
            ),
            f"line {d} {b} {a} {c}",
            f"angle {b} {a} {c}: {top}°",
            f"angle {a} {b} {c}: {f'{left}°' if is_outer else '?'}",
            f"angle {a} {c} {d}: {'?' if is_outer else f'{left + top}°'}",
        ],
        f"Triangle {a}{b}{c} with {a} at the top, and its base running on from {b} through {c} to "
        f"{d}. The two given angles are labelled, and {wanted} has a question mark.",
        f"△{a}{b}{c}，{a}在上方，底边从{b}经{c}延长到{d}。两个已知角标着度数，{wanted}处标着问号。",
    )
    s.say(
        f"∠{a}{c}{d} is an exterior angle of the triangle, so it equals ∠{a} + ∠{b}.",
        f"∠{a}{c}{d}是三角形的外角，等于∠{a} + ∠{b}。",
    )
    s.decide(
        "«All three angles are already in the figure|That ties the unknown straight to what is "
        "given», so «no auxiliary line is needed|there is nothing to construct».",
        "«这三个角图中都已经有了|所求的角已经和已知角直接联系上了»，«不需要辅助线|不必再添线»。",
    )
    working = (
        f"{top}° + {left}° = {left + top}°" if is_outer else f"{left + top}° − {top}° = {left}°"
    )
    s.say(f"{wanted} = {working}.", f"{wanted} = {working}。")
    return Solved(
        {
            "kind": "triangle",
            "top": top,
            "other": left if is_outer else left + top,
            "is_outer": is_outer,
        },
        f"{left + top * is_outer}°",
    )


def _zigzag(s: Script, letters: Sequence[str], face: str) -> Solved:
    (a, b, c, d), bends, first = letters, "PQRS"[: s.level - 1], s.rng.choice((1, -1))
    slants = [s.rng.randint(30, 62) for _ in range(s.level)]
    names, points = a + bends + c, [0j]
    for index, slant in enumerate(slants):
        points.append(
            points[-1] + 1.5 * complex(first * (-1) ** index / math.tan(math.radians(slant)), -1)
        )
    ends = {b: first * 3.6 + 0j, d: points[-1] - first * (-1) ** len(bends) * 3.6}
    corners = [f"∠{names[k : k + 3]}" for k in range(len(bends))]
    given = [
        f"∠{b}{a}P = {slants[0]}°",
        *(f"{corner} = {slants[k] + slants[k + 1]}°" for k, corner in enumerate(corners)),
    ]
    last, asks_bend = f"∠{bends[-1]}{c}{d}", s.rng.random() < 0.5
    if asks_bend:
        given[-1] = f"{last} = {slants[-1]}°"
    wanted = corners[-1] if asks_bend else last
    s.ask(
        f"«In the figure, {a}{b} ∥ {c}{d}|The lines {a}{b} and {c}{d} are parallel», "
        f"with {s.listed(given)}. «Find|Work out» {wanted}.",
        f"如图，{a}{b} ∥ {c}{d}，{s.series(given)}。求{wanted}«的度数|»。",
    )
    everything = [*points, *ends.values()]
    left, right = min(z.real for z in everything) - 0.6, max(z.real for z in everything) + 0.6
    opens = [-first * (-1) ** k for k in range(len(bends))]
    marks = [view([*everything, left + 0j, right + 0j], 0.7, 62, face)]
    marks += [
        mark("dot", place, "above" if not place.imag else "below", text=name)
        for name, place in {a: 0j, c: points[-1], **ends}.items()
    ]
    marks += [
        mark("dot", place, "right" if way < 0 else "left", text=name)
        for name, place, way in zip(bends, points[1:], opens, strict=False)
    ]
    marks += [mark("line", complex(left, y), complex(right, y)) for y in (0, points[-1].imag)]
    marks += [
        mark("line", *names),
        f"angle {b} {a} P: {slants[0]}°",
        f"angle {bends[-1]} {c} {d}: {f'{slants[-1]}°' if asks_bend else '?'}",
    ]
    sides = {1: s.t("right", "右"), -1: s.t("left", "左")}
    told = s.series(
        s.t(
            f"down and to the {sides[first * (-1) ** k]} to {name}",
            f"向{sides[first * (-1) ** k]}下到{name}",
        )
        for k, name in enumerate(names[1:])
    )
    end_label = f"{slants[-1]}°" if asks_bend else s.t("with a question mark", "问号")
    picture = s.show(
        marks,
        f"Two horizontal lines, {a}{b} above and {c}{d} below. "
        f"{b} is to the {sides[first]} of {a}, and {d} to the {sides[-opens[-1]]} of {c}. "
        f"A zigzag runs from {a} {told}. The angle at {a} is marked {slants[0]}°, "
        f"and that at {c} {end_label}.",
        f"两条水平线，{a}{b}在上，{c}{d}在下。{b}在{a}的{sides[first]}边，"
        f"{d}在{c}的{sides[-opens[-1]]}边。一条折线从{a}出发，{told}。{a}处的角标着{slants[0]}°，"
        f"{c}处的角标着{end_label}。",
    )
    s.say(
        "«No straight line crosses both parallels, so I cannot use alternate angles yet.|"
        "The parallels are no help as they stand, because the path between them bends.»",
        "«没有一条直线同时截两条平行线，内错角还用不上。|两条平行线之间是折线，"
        "平行的条件不能直接用。»",
    )
    for k, bend in enumerate(bends):
        upper, lower, tip = f"∠{2 * k + 1}", f"∠{2 * k + 2}", points[k + 1] + opens[k] * 2.1
        s.decide(
            f"«A parallel through {bend} would split its angle into parts that I can match, "
            f"so I'll draw one.|To get alternate angles at {bend}, "
            f"I'll add a line through it parallel to {a}{b}.»"
            if not k
            else (
                f"«The bend at {bend} needs a parallel of its own.|"
                f"To carry that angle past {bend}, I'll draw a parallel there too.»"
            ),
            f"«过{bend}作{a}{b}的平行线，把这个角分开，就能找到内错角。|为了在{bend}处得到内错角，"
            "过它添一条平行线。»"
            if not k
            else f"«拐点{bend}处也需要一条平行线。|要把这个角传过{bend}，再过{bend}作平行线。»",
        )
        picture = s.draw(
            [
                mark("line", bend, tip, "red dashed"),
                mark("angle", names[k], bend, tip, 24, "red small", text=2 * k + 1),
                mark("angle", tip, bend, names[k + 2], 30, "red small", text=2 * k + 2),
            ],
            f"‹A dashed red ray runs|Take a ray› {sides[opens[k]]} from {bend}, "
            f"parallel to {a}{b}. It splits {corners[k]} into {upper} above and {lower} below.",
            f"‹一条红色虚线从{bend}向{sides[opens[k]]}引出，|"
            f"从{bend}向{sides[opens[k]]}作射线›与{a}{b}平行，"
            f"把{corners[k]}分成上方的{upper}和下方的{lower}。",
            on=picture,
        )
        twin = f"∠{2 * k}" if k else f"∠{b}{a}P"
        s.say(
            f"{upper} and {twin} are alternate angles across {names[k : k + 2]}, "
            f"so {upper} = {slants[k]}°.",
            f"{upper}与{twin}是{names[k : k + 2]}两侧的内错角，所以{upper} = {slants[k]}°。",
        )
        if not (asks_bend and bend == bends[-1]):
            rest = f"{lower} = {slants[k] + slants[k + 1]}° − {slants[k]}° = {slants[k + 1]}°"
            s.say(f"«That leaves|Then» {rest}.", f"«于是|那么»{rest}。")
    s.decide(
        f"«The last ray is parallel to {c}{d} as well|{c}{d} is itself the next parallel», "
        "so «no further line is needed|the figure already has all that I need».",
        f"«最后这条线也平行于{c}{d}|下一条平行线就是{c}{d}本身»，"
        "«不用再添辅助线|现有的图已经够用»。",
    )
    s.say(
        f"Across {bends[-1]}{c}, {lower} and {last} are alternate angles, "
        f"so both are {slants[-1]}°.",
        f"{lower}与{last}是{bends[-1]}{c}两侧的内错角，都等于{slants[-1]}°。",
    )
    if asks_bend:
        s.say(
            f"So {wanted} = {slants[-2]}° + {slants[-1]}° = {sum(slants[-2:])}°.",
            f"所以{wanted} = {slants[-2]}° + {slants[-1]}° = {sum(slants[-2:])}°。",
        )
    return Solved(
        {
            "kind": "zigzag",
            "given": [each.split(" = ")[1] for each in given],
            "asks_bend": asks_bend,
        },
        f"{slants[-1] + slants[-2] * asks_bend}°",
    )


def _circle(s: Script, letters: Sequence[str], face: str) -> Solved:
    (a, b, c, _), left, right = letters, s.rng.randint(20, 39), s.rng.randint(20, 39)
    points = {a: 1j, b: _way(270 - 2 * left), c: _way(270 + 2 * right)}
    s.ask(
        f"{a}, {b} and {c} lie on a circle with centre O, as shown, "
        f"with ∠{a}{b}O = {left}° and ∠{a}{c}O = {right}°. «Find|Work out» ∠{b}O{c}.",
        f"如图，{a}、{b}、{c}都在圆O上，∠{a}{b}O = {left}°，∠{a}{c}O = {right}°。"
        f"求∠{b}O{c}的度数。",
    )
    s.show(
        [
            view([1 + 1j, -1 - 1j], 0.2, 200, face),
            "circle 0,0 1",
            *(
                mark("dot", z, side, text=name, digits=3)
                for (name, z), side in zip(points.items(), ("above", "left", "right"), strict=True)
            ),
            "dot 0,0 below: O",
            f"polygon {a} {b} O {c}",
            f"angle {a} {b} O 50 small: {left}°",
            f"angle {a} {c} O 50 small: {right}°",
        ],
        f"A circle with {a} at the top, {b} at the lower left and {c} at the lower right. "
        f"The chords {a}{b} and {a}{c} and the radii O{b} and O{c} make an arrowhead, "
        f"with its angles at {b} and {c} labelled.",
        f"一个圆，{a}在最上方，{b}在左下，{c}在右下。弦{a}{b}、{a}{c}与半径O{b}、O{c}围成箭头形，"
        f"{b}、{c}两处的角标着度数。",
    )
    s.say(
        f"∠{b}O{c} is twice the inscribed angle ∠{b}{a}{c}, but the given angles are not in any "
        "triangle with that one.",
        f"∠{b}O{c}是圆周角∠{b}{a}{c}的两倍，可是已知的两个角都和它不在同一个三角形里。",
    )
    s.decide(
        f"«A third radius would make triangles with equal sides, so I'll join O to {a}.|"
        f"To use the fact that radii are equal, I'll draw O{a}.»",
        f"«再连一条半径就会出现等腰三角形，连接O{a}。|为了用上半径相等，把O{a}连起来。»",
    )
    s.draw(
        [
            f"line O {a} red dashed",
            f"angle {b} {a} O 44 red small: 1",
            f"angle O {a} {c} 52 red small: 2",
        ],
        f"‹A dashed red radius O{a} is added. It|The radius O{a}› splits the angle at {a} into "
        f"∠1, on the side of {b}, and ∠2, on the side of {c}.",
        f"‹添上了红色虚线半径O{a}，它|半径O{a}›把{a}处的角分成靠{b}一侧的∠1和靠{c}一侧的∠2。",
        on=1,
    )
    both = f"∠{b}{a}{c} = {left + right}°"
    s.say(
        f"Triangles O{a}{b} and O{a}{c} each have two radii as sides, "
        f"so their base angles are equal: ∠1 = {left}° and ∠2 = {right}°. Then {both}, "
        f"and ∠{b}O{c} = 2 × {left + right}° = {2 * (left + right)}°.",
        f"△O{a}{b}和△O{a}{c}各有两条边是半径，底角相等，所以∠1 = {left}°，∠2 = {right}°。"
        f"于是{both}，∠{b}O{c} = 2 × {left + right}° = {2 * (left + right)}°。",
    )
    return Solved({"kind": "circle", "angles": [left, right]}, f"{2 * (left + right)}°")


def _trapezoid(s: Script, letters: Sequence[str], face: str) -> Solved:
    height = s.rng.choice([each for each, runs in _LEGS.items() if s.level == 2 or runs[1:]])
    p, q = [s.rng.choice(_LEGS[height])] * 2 if s.level == 2 else s.rng.sample(_LEGS[height], 2)
    (a, b, c, d), top = letters, s.rng.randint(height // 2 + 1, 2 * height + 3)
    base, left, right = p + top + q, round(math.hypot(p, height)), round(math.hypot(q, height))
    points = {a: complex(p, height), b: 0j, c: base + 0j, d: complex(p + top, height)}
    s.ask(
        f"In the trapezoid {a}{b}{c}{d}, {a}{d} ∥ {b}{c}, {a}{d} = {top}, {b}{c} = {base}, "
        f"{a}{b} = {left} and {c}{d} = {right}. «Find its area.|What is its area?»",
        f"如图，在梯形{a}{b}{c}{d}中，{a}{d} ∥ {b}{c}，{a}{d} = {top}，{b}{c} = {base}，"
        f"{a}{b} = {left}，{c}{d} = {right}。求它的面积。",
    )
    s.show(
        [
            view([*points.values(), -0.04j * base], base / 9, 460 / base, face),
            *(
                mark("dot", z, "above" if z.imag else "below", text=name)
                for name, z in points.items()
            ),
            f"line {a} {d} above: {top}",
            f"line {b} {c}",
            mark("arrow", -0.075j * base, base - 0.075j * base, "thin both below", text=base),
            f"line {b} {a}: {left}",
            f"line {d} {c}: {right}",
        ],
        f"A trapezoid with the short side {a}{d} on top and the long side {b}{c} below, "
        f"and with {a}{b} on the left. Each side is labelled with its length, "
        "the long one by a double arrow under it.",
        f"一个梯形，上底{a}{d}较短，下底{b}{c}较长，{a}{b}是左腰。各边都标着长度，"
        "下底的标在它下方的双向箭头上。",
    )
    s.say(
        "«The area needs the height, which is not given.|I know both bases, but not the height.»",
        "«求面积要用高，题目没有给。|两底已知，还缺高。»",
    )
    s.decide(
        "«To get the height into right triangles with the legs|To tie the height to the sides "
        f"that I know», I'll drop perpendiculars from {a} and {d}.",
        f"«为了把高和腰放进直角三角形|要把高同已知的边联系起来»，过{a}、{d}向下底作垂线。",
    )
    s.draw(
        [
            mark("dot", complex(p), "red below", text="P"),
            mark("dot", complex(p + top), "red below", text="Q"),
            f"line {a} P red dashed: h",
            f"line {d} Q red dashed: h",
            f"angle {a} P {b} red",
            f"angle {d} Q {c} red",
        ],
        f"‹Two dashed red heights are added, {a}P and {d}Q, each labelled h,|"
        f"Take the heights {a}P and {d}Q, of length h,› with their feet P and Q on {b}{c}.",
        f"‹添上两条红色虚线高{a}P和{d}Q，都标为h，|作高{a}P和{d}Q，长为h，›垂足P、Q在{b}{c}上。",
        on=1,
    )
    s.say(
        f"{a}PQ{d} is a rectangle, so PQ = {top}, and the two right triangles share the remaining "
        f"{base} − {top} = {p + q} of the base.",
        f"{a}PQ{d}是矩形，PQ = {top}，下底余下的{base} − {top} = {p + q}分属两侧的直角三角形。",
    )
    if p == q:
        s.say(
            f"They have the same height and hypotenuse, so {b}P = Q{c} = {p}.",
            f"它们的高和斜边都相等，所以{b}P = Q{c} = {p}。",
        )
    else:
        equation, linear = (
            f"{left}² − x² = {right}² − ({p + q} − x)²",
            f"{2 * (p + q)}x = {2 * (p + q) * p}",
        )
        s.say(
            f"With {b}P = x, each of them gives h², so {equation}. That simplifies to {linear}, "
            f"so x = {p}.",
            f"设{b}P = x，两个三角形算出的h²相同，即{equation}，化简得{linear}，x = {p}。",
        )
    area = num((top + base) * height / 2)
    s.say(
        f"Then h = √({left}² − {p}²) = {height}, and the area is ({top} + {base}) × {height} / 2 "
        f"= {area}.",
        f"于是h = √({left}² − {p}²) = {height}，面积为({top} + {base}) × {height} / 2 = {area}。",
    )
    return Solved({"kind": "trapezoid", "sides": [top, base, left, right]}, area)
