"""A tray of blocks is tilted this way and that. Each tilt's result is drawn."""

from sources.tasks.boards import WAYS, cells, extent, name, names, rows_of, way
from sources.tasks.script import Script, Solved, cap, mark

_Blocks = dict[str, complex]


def make(s: Script) -> Solved:
    side, number, tilts = s.by_level(
        (6, s.rng.randint(3, 5), 1), (5, 3, 3), (6, 4, 4), (6, 4, 6), (7, 5, 11)
    )
    while not (made := _game(s, side, number, tilts)):
        pass
    walls, states, ways = made
    asked, floor = next(iter(states[0])), set(cells(side, side)) - walls
    block, moves = (
        s.t(f"the {asked} block", f"{s.colour(asked)}滑块"),
        s.series(way(s, each) for each in ways).replace("，", "、"),
    )
    s.ask(
        "Coloured blocks lie in a «tray|shallow tray|puzzle tray» with fixed dark walls. "
        "When it is tilted, every block slides that way until it meets the rim, a wall, "
        f"or a block that has stopped. It is tilted {moves}{', in that order' * (tilts > 1)}. "
        f"«In which cell does {block} end up|Where is {block} afterwards»?",
        "«托盘|浅盒»里有几个彩色滑块，深色格子是固定的墙。向某个方向倾斜时，所有滑块都朝那边滑，"
        f"直到碰上边框、墙或已停下的滑块。现在{'依次' * (tilts > 1)}向{moves}倾斜。"
        f"{block}«最后停在哪一格|最终在哪里»？",
    )
    rows = rows_of(dict.fromkeys(walls, "#"), side)
    board, kind = (
        mark("board", 52, text=" ".join(rows)),
        s.rng.choice(("square", "square", "circle")),
    )

    def drawn(blocks: _Blocks) -> list[str]:
        return [
            board,
            *(f"{kind} {name(cell)} 0.38 {colour} solid" for colour, cell in blocks.items()),
        ]

    s.show(
        drawn(states[0]),
        f"A grid with {extent(s, side)}. Walls: {s.series(names(walls))}. Blocks: "
        f"{_told(s, states[0])}.",
        f"一张方格图，{extent(s, side)}。墙：{s.series(names(walls))}。滑块："
        f"{_told(s, states[0])}。",
    )
    s.say(
        cap(f"{block} starts at {name(states[0][asked])}.")
        + (
            " «The others can get in its way, so I have to follow them all.|"
            "Any of the others may block it later, so they all count.»"
        )
        * (tilts > 1),
        f"{block}起初在{name(states[0][asked])}。"
        + "«别的滑块可能挡住它，所以每一块都得跟踪。|其他滑块之后可能挡路，都不能漏掉。»"
        * (tilts > 1),
    )
    for index, (step, blocks) in enumerate(zip(ways, states[1:], strict=True), 1):
        to, line = way(s, step), s.t("row", "行") if step.real else s.t("column", "列")
        if index < tilts:
            s.decide(
                f"«The tilt {to} can move several blocks at once|The next tilt starts from "
                f"wherever this one leaves them all|I cannot hold {number} positions in mind», "
                f"so I'll draw the tray after «tilt {index}, {to}|it is tilted {to}».",
                "«一倾斜，几个滑块会同时移动|下一步取决于这一步之后各块的位置|"
                f"{number}个位置不好同时记住»，«画出第{index}次向{to}倾斜后的局面|"
                f"把向{to}倾斜后的样子画出来»。",
            )
            s.draw(
                drawn(blocks),
                f"‹The same walls, with the blocks now at these cells|After tilting {to}›: "
                f"{_told(s, blocks)}.",
                f"‹墙不变，滑块现在的位置|向{to}倾斜后›：{_told(s, blocks)}。",
            )
        else:
            s.decide(
                f"For {'the last' if tilts > 1 else 'a single'} tilt, {to}, "
                f"only the {asked} block's own {line} matters, «and I can read that from the "
                "picture I have|so there is no need to draw the tray again».",
                f"{'最后' if tilts > 1 else '只有'}一次向{to}倾斜，只需看{block}所在的那一{line}，"
                "«现有的图就够了|不必再画»。",
            )
        ahead = blocks[asked] + step
        other = next((colour for colour, cell in blocks.items() if cell == ahead), None)
        if other and ahead in floor:
            stop = s.t(
                f"the {other} block, which ends at {name(ahead)}",
                f"停在{name(ahead)}的{s.colour(other)}滑块",
            )
        else:
            stop = (
                s.t(f"the wall at {name(ahead)}", f"{name(ahead)}的墙")
                if ahead in walls
                else s.t("the rim", "边框")
            )
        here = name(blocks[asked])
        if index < tilts:
            s.say(
                f"«{cap(asked)} has stopped|Now {asked} is|That leaves {asked}» at {here}, "
                f"against {stop.replace(', which ends', '')}.",
                f"{block}«滑到了|现在在»{here}，«抵着|挡住它的是»{stop}。",
            )
        else:
            s.say(
                f"Sliding {to} from {name(states[-2][asked])}, it is stopped by {stop}. "
                f"So it «comes to rest|ends» at {here}.",
                f"它从{name(states[-2][asked])}向{to}滑，被{stop}挡住，所以停在{here}。",
            )
    state = {
        "rows": rows,
        "blocks": list(map(name, states[0].values())),
        "tilts": [WAYS[each][0] for each in ways],
    }
    return Solved(state, name(states[-1][asked]), {"rule": "set"})


def _told(s: Script, blocks: _Blocks) -> str:
    return s.series(
        f"{s.colour(colour)}{s.t(' ', '')}{name(cell)}" for colour, cell in sorted(blocks.items())
    )


def _tilted(blocks: _Blocks, step: complex, floor: set[complex]) -> _Blocks:
    after = dict(blocks)
    for colour in sorted(blocks, key=lambda each: -(blocks[each] / step).real):
        while after[colour] + step in floor and after[colour] + step not in after.values():
            after[colour] += step
    return after


def _game(
    s: Script, side: int, number: int, tilts: int
) -> tuple[set[complex], list[_Blocks], list[complex]] | None:
    """The first block is asked for. It moves at each tilt, and the others change where it ends."""
    everywhere = cells(side, side)
    taken = s.rng.sample(everywhere, side + number - 1)
    walls, colours = (
        set(taken[number:]),
        s.rng.sample(("red", "blue", "green", "orange", "purple"), number),
    )
    floor, states, ways = (
        set(everywhere) - walls,
        [dict(zip(colours, taken, strict=False))],
        list[complex](),
    )
    asked, alone = colours[0], {colours[0]: taken[0]}
    for _ in range(tilts):
        for step in s.rng.sample([each for each in WAYS if not ways or (each / ways[-1]).imag], 2):
            after = _tilted(states[-1], step, floor)
            if after[asked] != states[-1][asked] and after not in states:
                break
        else:
            return None
        states.append(after)
        ways.append(step)
        alone = _tilted(alone, step, floor)
    # The last two tilts alone would give away an ending at the rim.
    for state, step in zip(states[::-1], ways[:-3:-1], strict=False):
        if state[asked] + step not in everywhere and s.rng.random() < 0.85:
            return None
    return (walls, states, ways) if (alone[asked] == states[-1][asked]) == (tilts == 1) else None
