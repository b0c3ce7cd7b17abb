"""Balls in a row of boxes change places, two at a time. The row is drawn after each swap."""

from itertools import combinations

from sources.tasks.boards import column
from sources.tasks.script import Script, Solved, mark, view

_COLOURS = "red", "blue", "green", "orange", "purple", "yellow", "black"
_AT_ONCE = 3
_Row = tuple[str, ...]
_Swap = tuple[int, int]


def make(s: Script) -> Solved:
    boxes, number = s.by_level((s.rng.randint(4, 6), 1), (4, 3), (5, 6), (6, 9), (7, 15))
    rows, swaps = [tuple(s.rng.sample(_COLOURS, boxes))], list[_Swap]()
    while len(swaps) < number:
        a, b = s.rng.choice(list(combinations(range(boxes), 2)))
        row = list(rows[-1])
        row[a], row[b] = row[b], row[a]
        # Each swap moves a ball that has just moved, so their order matters.
        if tuple(row) not in rows and (not swaps or {a, b} & set(swaps[-1])):
            rows.append(tuple(row))
            swaps.append((a, b))
    listing = "\n".join(f"{k}. {_pair(s, swap)}" for k, swap in enumerate(swaps, 1))
    s.ask(
        "Each box holds a ball. Line by line, the two boxes named below swap balls. "
        "«What is the order of the colours afterwards|Which colours are in the boxes at the end», "
        f"from the left?\n{listing}",
        "每个盒子里有一个球。按下面的顺序，每一步让所写的两个盒子交换球。"
        f"«最后从左到右各是什么颜色|交换完以后，从左到右的颜色顺序是什么»？\n{listing}",
    )
    s.show(
        _drawn(rows[:1], [], 0),
        f"A row of lettered boxes with balls: {_told(s, rows[0])}.",
        f"一排标有字母的盒子，里面的球是：{_told(s, rows[0])}。",
    )
    if number == 1:
        s.decide(
            "«There is only one swap|No ball moves twice», "
            "so «I need not draw the row again|no new picture is needed».",
            "«只交换一次|没有哪个球会动两次»，«不必再画|不需要新图»。",
        )
        pair, told = _pair(s, swaps[0]), _told(s, rows[1])
        s.say(f"After {pair} swap: {told}.", f"{pair}交换后是{told}。")
    for done in range(0, number * (number > 1), _AT_ONCE):
        _draw(s, rows[done : done + _AT_ONCE + 1], swaps[done : done + _AT_ONCE], done)
    # In Chinese, a colour is also named by its first character alone.
    among = [s.colour(each).removesuffix("色") for each in _COLOURS]
    return Solved(
        {"row": rows[0], "swaps": swaps},
        s.series(map(s.colour, rows[-1])),
        {"rule": "sequence", "among": among},
    )


def _pair(s: Script, swap: _Swap) -> str:
    return s.listed(column(box + 1) for box in swap)


def _told(s: Script, row: _Row) -> str:
    return s.series(f"{column(k)}{s.t(' ', '')}{s.colour(each)}" for k, each in enumerate(row, 1))


def _drawn(rows: list[_Row], swaps: list[_Swap], done: int) -> list[str]:
    """Each row lies below the last, with crossed lines for the swap between them."""
    last = len(rows[0]) - 1
    places = [[complex(x, -1.6 * y) for x in range(last + 1)] for y in range(len(rows))]
    marks = [
        view([-0.6 * bool(swaps) + 0.6j, places[-1][-1]], 0.7, 64),
        mark("row", 0.7j, last + 0.7j, text="; ".join(column(x + 1) for x in range(last + 1))),
    ]
    for colour in rows[0]:
        spots = (line[row.index(colour)] for line, row in zip(places, rows, strict=True))
        marks.append(mark("circle", *spots, 0.3, colour, "solid"))
    marks.append(mark("square", *(spot for line in places for spot in line), 0.42, "grey thin"))
    for y, swap in enumerate(swaps):
        for a, b in (swap, swap[::-1]):
            ends = places[y][a] - 0.42j, places[y + 1][b] + 0.42j
            marks.append(mark("line", *ends, rows[y][a], "bold"))
        marks.append(mark("text", places[y + 1][0] - 0.85, text=done + y + 1))
    return marks


def _draw(s: Script, rows: list[_Row], swaps: list[_Swap], done: int) -> None:
    first, last = done + 1, done + len(swaps)
    s.decide(
        "«A ball may move more than once|Each swap depends on the ones before», "
        f"so I'll draw the row after each of swaps {first} to {last}.",
        "«同一个球可能不止动一次|每次交换都取决于前面的结果»，"
        f"所以把第{first}到{last}次交换后的样子逐行画出来。",
    )
    told = " ".join(
        s.t(
            f"‹Row|Step› {k}, after {_pair(s, swap)} swap: {_told(s, row)}.",
            f"第{k}‹行|步›，{_pair(s, swap)}交换后：{_told(s, row)}。",
        )
        for k, (swap, row) in enumerate(zip(swaps, rows[1:], strict=True), first)
    )
    s.draw(
        _drawn(rows, swaps, done),
        f"‹The current row, and below it a numbered row for each swap. |›{told}",
        f"‹最上面是当前的一排，下面每次交换各有编了号的一行。|›{told}",
    )
    s.say(
        f"‹«The bottom row has|That leaves» {_told(s, rows[-1])}.|›",
        f"‹«最下面一行是|现在是»{_told(s, rows[-1])}。|›",
    )
