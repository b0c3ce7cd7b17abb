"""A die rolls along a path. It is drawn from above in each cell that it reaches."""

from itertools import pairwise
from typing import NamedTuple

from sources.tasks.boards import COMPASS, cells, extent, name, rows_of, turns
from sources.tasks.script import Script, Solved, mark, total


class _Die(NamedTuple):
    top: int
    north: int
    east: int

    def facing(self, way: complex) -> int:
        return {-1j: self.north, 1: self.east, 1j: 7 - self.north, -1: 7 - self.east}[way]

    def rolled(self, way: complex) -> "_Die":
        ahead = self.top if way in (1, -1j) else 7 - self.top
        north, east = (self.north, ahead) if way.real else (ahead, self.east)
        return _Die(self.facing(-way), north, east)

    def drawn(self, cell: complex) -> str:
        return mark(
            "die", name(cell), text="; ".join(map(str, (self.top, *map(self.facing, COMPASS))))
        )

    def told(self, s: Script) -> str:
        sides = s.series(
            s.t(f"{en} {self.facing(way)}", f"{zh}{self.facing(way)}")
            for way, (en, zh) in COMPASS.items()
        )
        return s.t(f"top {self.top}, {sides}", f"顶面{self.top}，{sides}")


def make(s: Script) -> Solved:
    rng, side = s.rng, s.by_level(s.rng.randint(4, 5), 4, 4, 5, 6)
    length, inside, path = (s.by_level(1, 4, 6, 9, 18), cells(side, side), list[complex]())
    while len(path) <= length or len(turns(path)) < (5 if length == 4 else 2 + length // 2):
        free = [
            cell
            for way in COMPASS
            if path and (cell := path[-1] + way) in inside and cell not in path
        ]
        path = [*path, rng.choice(free)] if free and len(path) <= length else [rng.choice(inside)]
    dice = [_Die(*(rng.choice((face, 7 - face)) for face in rng.sample((1, 2, 3), 3)))]
    ways = [b - a for a, b in pairwise(path)]
    for way in ways:
        dice.append(dice[-1].rolled(way))
    is_sum = s.level > 2 and rng.random() < 0.5
    s.ask(
        "«A die|An ordinary die|A cube numbered 1 to 6» «rolls|is tipped over» along the blue "
        "path, one cell at each quarter turn. Opposite faces add up to 7. "
        "It is shown from above, with its top face in the middle and its four sides round it; "
        "north is up.",
        "«一枚骰子|一个标有1到6的正方体»沿蓝色路线«翻滚|滚动»，每翻一次前进一格，"
        "相对两面之和为7。图是俯视图：中间是顶面，四周是四个侧面，上方为北。",
    )
    if is_sum:
        s.ask(
            "After each roll the number on top is written down. What do these numbers add up to?",
            "每翻一次就记下顶面的数，这些数的和是多少？",
        )
    else:
        s.ask(
            "«Which number is on top at the end|What is on top when it stops»?",
            "«到终点时顶面是几|停下时朝上的是几»？",
        )
    route = " → ".join(map(name, path))
    picture = s.show(
        [
            mark(
                "board",
                88,
                rng.choice(("white", "green", "sky", "brown")),
                text=" ".join(rows_of({}, side)),
            ),
            mark("arrow", *turns(path), "blue bold"),
            dice[0].drawn(path[0]),
        ],
        f"A board with {extent(s, side)}. The die is at {name(path[0])}: {dice[0].told(s)}. "
        f"A blue arrow runs {route}.",
        f"一块棋盘，{extent(s, side)}。骰子在{name(path[0])}：{dice[0].told(s)}。"
        f"蓝色箭头的路线是{route}。",
    )
    s.say(
        "«At each roll the face at the back comes up on top, "
        "and the old top goes to the front|When it tips, the top face goes down the leading side "
        "and the trailing face comes up». The two faces at the sides stay where they are.",
        "«每翻一次，背向前进方向的那一面转到顶上，原来的顶面转到前方|骰子一翻，顶面倒向前方，"
        "后面的那一面翻上来»，左右两侧的面不变。",
    )
    if s.level == 1:
        ahead, behind = s.t(*COMPASS[ways[0]]), s.t(*COMPASS[-ways[0]])
        s.decide(
            "«There is only one roll|It tips just once», and «the face that comes up is already "
            "in view|I can see the face that will come up», so «I need not draw it again|no new "
            "picture is needed».",
            "«只翻一次|骰子只滚一格»，«要翻上来的那一面图上已经有了|将要朝上的面现在就看得见»，"
            "«不必再画|不需要新图»。",
        )
        s.say(
            f"It rolls {ahead}, so the {behind} face comes up, and that is {dice[1].top}.",
            f"它向{ahead}翻，{behind}面转到顶上，是{dice[1].top}。",
        )
    else:
        _roll(s, picture, path, dice, is_sum)
    tops = [die.top for die in dice[1:]]
    if is_sum:
        s.decide(
            "«All the top faces are known|I have every top face now», "
            "and «adding them needs no picture|only a sum is left».",
            "«各次的顶面都有了|顶面已经全部读出»，«求和不用画图|只剩下加法»。",
        )
        s.say(f"{total(tops)}.", f"{total(tops)}。")
    return Solved(
        {"die": dice[0], "path": list(map(name, path)), "is_sum": is_sum},
        str(sum(tops) if is_sum else tops[-1]),
    )


def _roll(s: Script, picture: int, path: list[complex], dice: list[_Die], is_sum: bool) -> None:
    # One last roll is left to words, where only the final face is asked for.
    drawn = len(path) - 1 - (not is_sum and len(path) > 4)
    for begin in range(0, drawn, 3):
        steps = range(begin + 1, min(begin + 3, drawn) + 1)
        ways = s.series(s.t(*COMPASS[path[k] - path[k - 1]]) for k in steps)
        s.say(
            f"From {name(path[begin])} «the path goes|it rolls» {ways}.",
            f"从{name(path[begin])}起，«路线依次向|骰子依次翻向»{ways.replace('，', '、')}。",
        )
        s.decide(
            "«Four faces move at every roll|The side faces are easy to mix up|I would lose track "
            f"of the sides in my head», so I'll draw the die «in each of the next {len(steps)} "
            "cells|after each of these rolls».",
            "«每翻一次就有四个面换位|几个侧面很容易记混|光靠心算会把侧面弄乱»，"
            f"«把接下来{len(steps)}格里的骰子都画出来|每翻一次就画一个»。",
        )
        told = " ".join(
            s.t(f"At {name(path[k])}: {dice[k].told(s)}.", f"{name(path[k])}：{dice[k].told(s)}。")
            for k in steps
        )
        picture = s.draw(
            [dice[k].drawn(path[k]) for k in steps],
            f"‹The die is drawn in {len(steps)} more cells. |›{told}",
            f"‹棋盘上又画出{len(steps)}个骰子。|›{told}",
            on=picture,
        )
        end, die = name(path[steps[-1]]), dice[steps[-1]]
        if is_sum:
            tops = s.listed(dice[k].top for k in steps)
            s.say(
                f"«The tops there are|On top, in turn, are» {tops}.",
                f"«这几格的顶面是|顶面依次为»{tops}。",
            )
        elif steps[-1] < drawn:
            s.say(
                f"So it «reaches|arrives at» {end} with {die.top} on top and {die.north} to the "
                "north.",
                f"到{end}时，顶面是{die.top}，朝北的是{die.north}。",
            )
        elif drawn == len(path) - 1:
            s.say(
                f"The path ends at {end}, where {die.top} is on top.",
                f"路线到{end}结束，这时顶面是{die.top}。",
            )
        else:
            ahead, behind = s.t(*COMPASS[path[-1] - path[-2]]), s.t(*COMPASS[path[-2] - path[-1]])
            s.say(f"One roll is left, {ahead} from {end}.", f"只剩从{end}向{ahead}的最后一翻。")
            s.decide(
                "«For that I need only one face|Only the new top matters now», "
                f"and «the die at {end} shows it|it can be read at {end}», "
                "so I need not draw again.",
                f"«这一步只关心一个面|现在只需要新的顶面»，从{end}的骰子上就能读到，不必再画。",
            )
            s.say(
                f"The {behind} face there is {dice[-1].top}, and it comes up on top.",
                f"那里的{behind}面是{dice[-1].top}，它会翻到顶上。",
            )
