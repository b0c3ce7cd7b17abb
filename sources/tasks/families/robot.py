"""A robot turns to its own left or right, and drives. Its track is drawn a few legs at a time."""

from typing import NamedTuple

from sources.tasks.boards import COMPASS, cells, extent, name, rows_of
from sources.tasks.script import Pair, Script, Solved, count, mark

_TURNS: dict[complex, Pair] = {-1j: ("left", "左"), 1j: ("right", "右")}


class _Leg(NamedTuple):
    turn: complex
    heading: complex
    length: int
    end: complex

    @property
    def start(self) -> complex:
        return self.end - self.heading * self.length

    @property
    def before(self) -> complex:
        return self.heading / self.turn


def make(s: Script) -> Solved:
    side, orders = s.by_level((s.rng.randint(6, 9), 1), (6, 4), (7, 6), (8, 9), (9, 15))
    while not (legs := _track(s, side, orders)):
        pass
    first, last = legs[0], legs[-1]
    start, facing = first.start, first.before
    listing = "\n".join(
        s.t(
            f"{number}. Turn {_TURNS[leg.turn][0]}, go {leg.length}.",
            f"{number}. 向{_TURNS[leg.turn][1]}转，前进{leg.length}格。",
        )
        for number, leg in enumerate(legs, 1)
    )
    s.ask(
        "«A robot|A rover|A toy car» starts at the dot, facing the way of the arrow. It turns "
        "through right angles to its own left or right. Distances are in cells, and north is up. "
        f"«In which cell does it stop|Where does it end up»?\n{listing}",
        "«一个机器人|一辆探测车|一辆玩具车»从蓝点出发，起初朝着箭头的方向。每次转弯都是90°，"
        f"左右以它自己的朝向为准，上方为北。«它最后停在哪一格|它最终在哪里»？\n{listing}",
    )
    picture = s.show(
        [
            mark(
                "board",
                52,
                s.rng.choice(("white", "sky", "yellow")),
                text=" ".join(rows_of({}, side)),
            ),
            f"dot {name(start)} blue bold",
            mark("arrow", start, start + facing * 0.5, "blue"),
        ],
        f"A grid with {extent(s, side)}. A blue dot and arrow show it at {name(start)}, "
        f"facing {COMPASS[facing][0]}.",
        f"一张方格图，{extent(s, side)}。蓝点和箭头表示它在{name(start)}，朝{COMPASS[facing][1]}。",
    )
    size = 4 if orders == 4 else 3
    for begin in range(0, orders, size):
        some = legs[begin : begin + size]
        here, ahead = name(some[0].start), s.t(*COMPASS[some[0].before])
        s.say(
            f"It {'is now' if begin else 'starts'} at {here}, facing {ahead}.",
            f"它{'现在' if begin else '起初'}在{here}，朝{ahead}。",
        )
        if orders > 1:
            picture = _draw(s, some, begin + 1, picture)
    if orders == 1:
        s.decide(
            "«There is only one instruction|It turns just once», "
            "so «there is no track worth drawing|I can count the cells without drawing».",
            "«只有一条指令|它只转一次»，«不值得画路线|直接数格子就行»。",
        )
        s.say(f"It turns {_told(s, last)}.", f"它{_told(s, last)}。")
    else:
        s.say(
            f"«The track ends|The last leg ends» at {name(last.end)}.",
            f"«路线的终点是|最后一段走到»{name(last.end)}。",
        )
    state = {
        "side": side,
        "start": name(start),
        "facing": COMPASS[facing][0],
        "orders": [(_TURNS[leg.turn][0], leg.length) for leg in legs],
    }
    return Solved(state, name(last.end), {"rule": "set"})


def _told(s: Script, leg: _Leg) -> str:
    turn, before, after = s.t(*_TURNS[leg.turn]), COMPASS[leg.before], COMPASS[leg.heading]
    start, end = name(leg.start), name(leg.end)
    return s.t(
        f"{turn} from {before[0]} to {after[0]}, "
        f"and goes {count(leg.length, 'cell')} from {start} to {end}",
        f"原来朝{before[1]}，{turn}转后朝{after[1]}，从{start}走{leg.length}格到{end}",
    )


def _draw(s: Script, legs: list[_Leg], first: int, picture: int) -> int:
    s.decide(
        "«Left and right change with its heading|Each turn depends on the one before», "
        f"so I'll draw legs {first} to {first + len(legs) - 1}.",
        "«左右随它的朝向而变|每次转弯都取决于上一段的方向»，"
        f"所以把第{first}到{first + len(legs) - 1}段画出来。",
    )
    told = " ".join(
        s.t(f"On leg {number} it turns {_told(s, leg)}.", f"第{number}段：{_told(s, leg)}。")
        for number, leg in enumerate(legs, first)
    )
    marks = []
    for number, leg in enumerate(legs, first):
        # Between two cells and outside the turn, where no later leg can run over it.
        beside = leg.start + 0.5 * leg.heading + 0.27 * leg.before
        marks += [
            mark("arrow", name(leg.start), name(leg.end), "red"),
            mark("text", beside, "red", text=number),
        ]
    return s.draw(
        marks,
        f"‹Numbered red arrows are added. |›{told}",
        f"‹图上添了几个带编号的红色箭头。|›{told}",
        on=picture,
    )


def _track(s: Script, side: int, orders: int) -> list[_Leg] | None:
    """It may cross itself, but no leg lies on another or ends on one."""
    inside = cells(side, side)
    here, heading = s.rng.choice(inside), s.rng.choice(list(COMPASS))
    legs, passed, corners = list[_Leg](), {here}, {here}
    for _ in range(orders):
        free = [
            _Leg(turn, heading * turn, length, end)
            for turn in _TURNS
            for length in range(1, 4)
            if (end := here + heading * turn * length) in inside
            and end not in passed
            and not corners & {here + heading * turn * k for k in range(1, length)}
        ]
        if not free:
            return None
        legs.append(leg := s.rng.choice(free))
        passed |= {here + leg.heading * k for k in range(1, leg.length + 1)}
        here, heading = leg.end, leg.heading
        corners.add(here)
    return legs
