"""A way through a maze or over a frozen lake, traced leg by leg, with dead ends undone."""

from itertools import pairwise
from random import Random
from typing import NamedTuple

from sources.tasks.boards import WAYS, cells, extent, name, rows_of, runs, turns, way
from sources.tasks.script import Pair, Script, Solved, mark


class _Setting(NamedTuple):
    story: Pair
    obstacles: Pair
    sign: str
    floor: str


_SETTINGS = (
    _Setting(
        (
            "A mouse is in a maze, and cannot pass through the dark walls.",
            "一只老鼠在迷宫里，深色的格子是墙，不能通过。",
        ),
        ("walls", "墙"),
        "#",
        "white",
    ),
    _Setting(
        (
            "A skater is crossing a frozen lake, and must keep off the dark holes in the ice.",
            "有人要走过结冰的湖面，深色的圆是冰窟窿，不能踩。",
        ),
        ("holes", "冰窟窿"),
        "O",
        "sky",
    ),
    _Setting(
        (
            "A robot works in a warehouse, where the dark cells are shelves that it cannot cross.",
            "机器人在仓库里行走，深色的格子是货架，不能穿过。",
        ),
        ("shelves", "货架"),
        "#",
        "yellow",
    ),
    _Setting(
        (
            "A visitor is lost in a garden maze, whose dark cells are hedges.",
            "游客走进了花园迷宫，深色的格子是树篱，过不去。",
        ),
        ("hedges", "树篱"),
        "#",
        "green",
    ),
    _Setting(
        (
            "A rover has to cross a plain without driving into the dark craters.",
            "探测车要穿过一片平原，深色的圆是陨石坑，不能驶入。",
        ),
        ("craters", "陨石坑"),
        "O",
        "orange",
    ),
)
_Path = list[complex]


def make(s: Script) -> Solved:
    side, (shortest, longest) = (
        s.by_level(s.rng.randint(6, 8), 7, 8, 10, 13),
        s.by_level((2, 4), (10, 13), (14, 18), (20, 27), (32, 44)),
    )
    while not (maze := _maze(s.rng, side, s.rng.randint(shortest, longest), s.level - 1)):
        pass
    floor, route, branches = maze
    setting, start, goal = s.rng.choice(_SETTINGS), route[0], route[-1]
    rows, blocks = rows_of(dict.fromkeys(floor, "."), side, setting.sign), s.t(*setting.obstacles)
    s.ask(*setting.story)
    s.ask(
        "«Find a route|Give a way|Work out how to get» from the blue dot to the star, "
        "«one cell at a time|moving cell by cell», never diagonally. "
        "«Write|List» the moves as U, D, L and R.",
        "每步只能走到上下左右相邻的一格。«请找出|请给出|求»一条从蓝点到星星的路线，"
        "用“上、下、左、右”«写出每一步|依次表示各步»。",
    )
    picture = s.show(
        [
            mark("board", 44 if side > 9 else 52, setting.floor, text=" ".join(rows)),
            f"circle {name(start)} 0.25 blue solid",
            f"star {name(goal)} 0.28 orange solid",
        ],
        f"A grid with {extent(s, side)}. The blue dot is at {name(start)} and the star at "
        f"{name(goal)}. Row by row, with {setting.sign} for {blocks} and . for free cells: "
        f"{' / '.join(rows)}",
        f"一张方格图，{extent(s, side)}。蓝点在{name(start)}，星星在{name(goal)}。"
        f"逐行列出（{setting.sign}是{blocks}，.是空地）：{' / '.join(rows)}",
    )
    s.say(
        f"«I start at|The dot is at|The route begins at» {name(start)}, "
        f"and «the star is at|I have to reach|it has to end at» {name(goal)}.",
        f"«起点是|蓝点在»{name(start)}«，星星在|，要走到|，终点是»{name(goal)}。",
    )
    if s.level == 1:
        s.decide(
            f"«The star is only {len(route) - 1} moves off|It is just {len(route) - 1} steps|The "
            "star is close by», «with no fork on the way|along a single corridor», "
            "so «I can read the moves straight off|there is nothing to trace|a drawn line would "
            "add nothing».",
            f"«星星只有{len(route) - 1}步远|总共才{len(route) - 1}步|星星就在近旁»，"
            "«中间没有岔路|只有一条通道»，«直接读出走法就行|不必描线|用不着画路线»。",
        )
        s.say(
            f"The way is free through {s.listed(map(name, route[1:]))}: {_stretches(s, route)}.",
            f"{s.listed(map(name, route[1:]))}都能走，也就是{_stretches(s, route)}。",
        )
    else:
        _explore(s, picture, route, branches, blocks)
    moves = " ".join(s.t(WAYS[b - a][0][0].upper(), WAYS[b - a][1]) for a, b in pairwise(route))
    state = {
        "rows": rows_of(dict.fromkeys(floor, "."), side, "#"),
        "start": (start.real, start.imag),
        "goal": (goal.real, goal.imag),
    }
    return Solved(state, moves, {"rule": "route", **state})


def _maze(
    rng: Random, side: int, length: int, forks: int
) -> tuple[set[complex], _Path, dict[int, _Path]] | None:
    """The free cells, the route, and the blind branches by where on the route they leave it."""
    everywhere = cells(side, side)
    inside, start = set(everywhere), rng.choice(everywhere)
    paths, growing = {start: [start]}, [start]
    while growing:
        here = growing.pop(-1 if rng.random() < 0.8 else rng.randrange(len(growing)))
        free = [
            cell
            for cell in (here + 1, here - 1, here + 1j, here - 1j)
            if cell in inside
            and cell not in paths
            and (cell + 1 in paths)
            + (cell - 1 in paths)
            + (cell + 1j in paths)
            + (cell - 1j in paths)
            == 1
        ]
        if free:
            cell = rng.choice(free)
            paths[cell] = [*paths[here], cell]
            growing += [here, cell]
    routes = [path for path in paths.values() if len(path) == length + 1]
    for route in rng.sample(routes, len(routes)):
        branches: dict[int, _Path] = {}
        for index in range(3, length - 2):
            if len(branches) <= forks and index - max(branches, default=-9) >= 4:
                off = [
                    p
                    for p in paths.values()
                    if index + 4 <= len(p) <= index + 8
                    and p[index] == route[index]
                    and p[index + 1] != route[index + 1]
                ]
                if off:
                    branches[index] = max(off, key=len)[index:]
        legs = (route[a : b + 1] for a, b in pairwise([0, *branches, length]))
        if len(branches) >= forks and sum(not _is_plain(leg) for leg in legs) >= forks:
            kept = set(route).union(*branches.values())
            shut = {cell + step for cell in kept for step in WAYS} - kept
            return set(paths) - shut, route, branches
    return None


def _is_plain(leg: _Path) -> bool:
    """Short or straight enough to read off without drawing it."""
    return len(leg) <= 4 or len(turns(leg)) == 2


def _explore(
    s: Script, picture: int, route: _Path, branches: dict[int, _Path], blocks: str
) -> None:
    goal, first = route[-1], way(s, route[1] - route[0])
    s.say(
        f"«The only free move from the start is|At first I can only go» {first}.",
        f"«起点只能往{first}走|一开始只有向{first}一条路»。",
    )
    drawn, crossed = 0, list[str]()

    def follow(begin: int, leg: _Path) -> int | None:
        """The new picture, if the leg needs one. It also holds what was followed in words."""
        if _is_plain(leg):
            s.decide(
                "«That stretch is plain to see|This part is simple», "
                "so «I need not trace it|I can read it off without drawing».",
                "«这一段一眼就能看清|这一段很简单»，«不必描线|直接读出来就行»。",
            )
            s.say(
                f"It goes {_stretches(s, leg)}.",
                f"{_stretches(s, leg)}。",
            )
            return None
        _why_draw(s, leg, blocks, is_first=not drawn and not crossed, has_failed=bool(crossed))
        return _trace(s, picture, route[drawn:begin] + leg, crossed)

    for begin, end in pairwise([0, *branches, len(route) - 1]):
        if new := follow(begin, route[begin : end + 1]):
            picture, drawn, crossed = new, end, []
        if end not in branches:
            break
        fork, blind = route[end], branches[end]
        tried, other = sorted(
            s.rng.sample([route[end + 1], blind[1]], 2), key=lambda cell: _far(cell, goal)
        )
        ahead, aside = way(s, tried - fork), way(s, other - fork)
        s.say(
            f"«At {name(fork)} the way splits|That brings me to a fork at {name(fork)}|There is a "
            f"choice at {name(fork)}»: {ahead} or {aside}.",
            f"«到{name(fork)}出现岔路|{name(fork)}是个岔口|走到{name(fork)}有两条路»："
            f"向{ahead}或向{aside}。",
        )
        if _far(tried, goal) < _far(other, goal):
            s.say(
                f"Going {ahead} «heads towards the star|takes me nearer the star», "
                "so «I'll try that first|that is my first guess».",
                f"向{ahead}«离星星更近|是朝着星星的方向»，«先试这边|就先走这条»。",
            )
        else:
            s.say(
                "«Neither looks better than the other|There is little to choose between them», "
                f"so I'll try going {ahead}.",
                f"«两边看不出好坏|两条路难分优劣»，先试试向{ahead}。",
            )
        if tried == blind[1]:
            if follow(end, blind):
                crossed.append(name(blind[1]))
            s.say(
                f"«It stops dead at {name(blind[-1])}|That runs out at {name(blind[-1])}|"
                f"{name(blind[-1])} is a dead end», «with no free cell to go on to|and there is "
                f"no way on». «Back to {name(fork)}, then, to go {aside}|So I return to "
                f"{name(fork)} and go {aside} instead».",
                f"«走到{name(blind[-1])}就没路了|{name(blind[-1])}是死胡同|"
                f"这条路在{name(blind[-1])}断了»，«只能退回|那就回到»{name(fork)}，改向{aside}走。",
            )
    rest = s.t(", and adding the rest", "，再接上余下的") * (drawn < len(route) - 1)
    s.say(
        "«That takes me to the star|Now I have reached the star». "
        f"‹«Reading the red line from the start|Following the red line from the dot»{rest}|From "
        f"the start›: {_stretches(s, route)}.",
        f"«这就到星星了|这回走到星星了»。‹«从起点顺着红线读|沿红线从头数一遍»{rest}|从起点算起›："
        f"{_stretches(s, route)}。",
    )


def _far(cell: complex, goal: complex) -> float:
    return abs((cell - goal).real) + abs((cell - goal).imag)


def _why_draw(s: Script, leg: _Path, blocks: str, is_first: bool, has_failed: bool) -> None:
    here, ahead = name(leg[0]), way(s, leg[1] - leg[0])
    if is_first:
        s.decide(
            f"«The way winds between the {blocks}|With so many {blocks} it is easy to slip a row|"
            "I cannot see the whole route at a glance», so I'll «trace it|draw it» «as far as it "
            "goes without a fork|until it forks or ends».",
            f"«通道在{blocks}之间绕来绕去|{blocks}太多，光看容易串行|一眼看不出整条路»，"
            "«先把它描到岔口或尽头|先画线，走到有岔路或没路为止»。",
        )
    elif has_failed:
        s.decide(
            "I'll «rub out the dead end that I drew|drop the branch that failed», "
            f"cross off its entrance, and «trace|follow» the way on from {here}.",
            f"«擦掉画过的死路|把走不通的那条岔路去掉»，在入口打个叉，再从{here}«接着描|接着画»。",
        )
    else:
        s.decide(
            "«To see where that leads|Since I cannot tell yet whether it goes through|So as not "
            "to lose my place», I'll «extend the line|carry the line on|keep drawing» past "
            f"{here}.",
            "«为了看清它通到哪里|还不知道这条路通不通|免得跟丢»，"
            f"«把线接着画过{here}|过{here}后向{ahead}继续描线»。",
        )


def _trace(s: Script, picture: int, leg: _Path, crossed: list[str]) -> int:
    corners = turns(leg)
    undone = (
        s.t(
            f"The dead end is gone, with a purple cross on {s.listed(crossed)}. ",
            f"画过的死路已擦去，{s.listed(crossed)}上打了紫色的叉。",
        )
        if crossed
        else ""
    )
    path = " → ".join(corners)
    return s.draw(
        [*(f"cross {cell} purple" for cell in crossed), mark("arrow", *corners, "red bold")],
        f"‹{undone}«A red arrow on the grid runs|The grid, with a red arrow drawn along»|I "
        f"follow› {path}.",
        f"‹{undone}«图上画出红色箭头：|方格图上的红色箭头沿这条线走：»|依次走›{path}。",
        on=picture,
    )


def _stretches(s: Script, path: _Path) -> str:
    return s.series(
        s.t(f"{length} {way(s, step)}", f"向{way(s, step)}{length}步")
        for step, length in runs(path)
    )
