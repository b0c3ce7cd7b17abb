"""A ray bounces among slanted mirrors. It is traced a few bounces at a time."""

from random import Random

from sources.tasks.boards import WAYS, cells, column, extent, name, names, rows_of, way
from sources.tasks.script import Script, Solved, mark

_Mirrors = dict[complex, str]


def make(s: Script) -> Solved:
    side, bounces = s.by_level((s.rng.randint(6, 8), 1), (6, 4), (7, 6), (8, 9), (10, 15))
    while not (made := _course(s.rng, side, bounces)):
        pass
    mirrors, path = made
    start, heading = path[0], _heading(path[0], path[1])
    ray = s.t(*s.rng.choice((("laser beam", "激光"), ("ray of light", "光线"), ("beam", "光束"))))
    s.ask(
        f"A {ray} leaves the red dot in the direction of the arrow. "
        "Each slanted line is a mirror, silvered on both sides, "
        "that turns it through a right angle. «Which is the last cell that it passes through "
        "before it leaves the grid|From which cell does it leave the grid»?",
        f"一道{ray}从红点沿箭头方向射出。每条斜线都是双面镜，会使它转过90°。"
        "«它离开方格前经过的最后一格是哪一格|它从哪一格射出方格»？",
    )
    rows = rows_of(mirrors, side)
    rising, falling = (
        s.series(names(cell for cell in mirrors if mirrors[cell] == sign)) for sign in "/\\"
    )
    picture = s.show(
        [
            mark("board", 52, s.rng.choice(("white", "sky", "yellow")), text=" ".join(rows)),
            f"dot {name(start)} red bold",
            mark("arrow", start, start + heading * 0.5, "red"),
        ],
        f"A grid with {extent(s, side)}. The red dot is at {name(start)}, "
        f"and its arrow points {way(s, heading)}. Mirrors like / are at {rising}. "
        f"Mirrors like \\ are at {falling}.",
        f"一张方格图，{extent(s, side)}。红点在{name(start)}，箭头向{way(s, heading)}。"
        f"“/”形的镜子在{rising}。“\\”形的镜子在{falling}。",
    )
    s.say(
        f"The {ray} «sets off|starts» {_along(s, start, heading)}, "
        f"and the first mirror in its way is at {name(path[1])}.",
        f"{ray}先{_along(s, start, heading)}走，遇到的第一面镜子在{name(path[1])}。",
    )
    last = _heading(path[-2], path[-1])
    if s.level == 1:
        s.say(
            f"That one slants like {mirrors[path[1]]}, so it turns the {ray} {way(s, last)}.",
            f"这面镜子是“{mirrors[path[1]]}”形，把它转向{way(s, last)}。",
        )
        s.decide(
            "«No other mirror lies on that line|The way ahead is clear after this one bounce», "
            "so «there is nothing to trace|I need not draw the path».",
            "«这条线上再没有别的镜子|反射这一次以后前方就空了»，«不必描光路|用不着画图»。",
        )
    for begin in range(0, bounces * (s.level > 1), size := 4 if bounces == 4 else 3):
        is_last = begin + size >= bounces
        leg = path[begin:] if is_last else path[begin : begin + size + 1]
        s.decide(
            "«Each bounce depends on the one before|One wrong turn would spoil all the rest|The "
            f"turns are too many to hold in mind», so I'll «draw|trace» the {ray} «on from|from» "
            f"{name(leg[0])}.",
            "«每次反射都取决于上一次|转错一次，后面就全错了|转弯太多，心里记不住»，"
            f"«从{name(leg[0])}起把光路画出来|在图上从{name(leg[0])}接着描»。",
        )
        hit = leg[1 : -1 if is_last else None]
        told = s.series(
            s.t(f"{way(s, _heading(a, b))} to {name(b)}", f"向{way(s, _heading(a, b))}到{name(b)}")
            for a, b in zip(leg, hit, strict=False)
        )
        told += s.t(f", then {way(s, last)} to the border", f"，再向{way(s, last)}到边界") * is_last
        marks = [
            mark("arrow", name(leg[0]), *map(name, hit), *[leg[-1] - last * 0.4] * is_last, "red")
        ]
        picture = s.draw(
            marks,
            f"‹A red line is added. From {name(leg[0])} it|From {name(leg[0])} it› runs {told}.",
            f"‹图上添了一段红线，|›从{name(leg[0])}起{told}。",
            on=picture,
        )
        if not is_last:
            came, goes = _heading(leg[-2], leg[-1]), _heading(leg[-1], path[begin + size + 1])
            s.say(
                f"«It comes to|It meets» the {mirrors[leg[-1]]} mirror at {name(leg[-1])} going "
                f"{way(s, came)}, so it «will leave|is sent» {_along(s, leg[-1], goes)}.",
                f"它向{way(s, came)}射到{name(leg[-1])}的“{mirrors[leg[-1]]}”形镜子上，"
                f"«接下来会|于是»{_along(s, leg[-1], goes)}走。",
            )
    out = name(path[-1] - last)
    s.say(
        f"After {name(path[-2])} it runs {_along(s, path[-2], last)} «unhindered|with nothing in "
        f"its way», and «leaves through|goes out at» {out}.",
        f"过了{name(path[-2])}，它{_along(s, path[-2], last)}«一路无阻|再没碰到镜子»，"
        f"从{out}射出。",
    )
    return Solved(
        {"rows": rows, "start": name(start), "heading": WAYS[heading][0]}, out, {"rule": "set"}
    )


def _heading(start: complex, end: complex) -> complex:
    return (end - start) / abs(end - start)


def _along(s: Script, cell: complex, heading: complex) -> str:
    if heading.real:
        return s.t(
            f"{way(s, heading)} along row {cell.imag:g}", f"沿第{cell.imag:g}行向{way(s, heading)}"
        )
    return s.t(
        f"{way(s, heading)} column {column(cell.real)}",
        f"沿{column(cell.real)}列向{way(s, heading)}",
    )


def _course(rng: Random, side: int, bounces: int) -> tuple[_Mirrors, list[complex]] | None:
    """The mirrors, and the start, each bounce and the first cell outside."""
    everywhere = cells(side, side)
    inside, mirrors = set(everywhere), _Mirrors()
    here, heading = rng.choice(everywhere), rng.choice(list(WAYS))
    path, lit = [here], {here}
    while (here := here + heading) in inside:
        if here == path[0]:
            return None
        is_urgent = here + heading not in inside
        if here not in lit and len(path) <= bounces and (is_urgent or rng.random() < 0.35):
            signs = [sign for sign in "/\\" if here + 2 * _turned(heading, sign) in inside]
            mirrors[here] = rng.choice(signs)
        if here in mirrors:
            heading = _turned(heading, mirrors[here])
            path.append(here)
        lit.add(here)
    dark = [cell for cell in everywhere if cell not in lit]
    if len(path) != bounces + 1 or here - heading == path[-1] or len(dark) < side + 2:
        return None
    mirrors |= {cell: "/\\"[k % 2] for k, cell in enumerate(rng.sample(dark, side + 2))}
    return mirrors, [*path, here]


def _turned(heading: complex, sign: str) -> complex:
    return complex(heading.imag, heading.real) * (-1 if sign == "/" else 1)
