"""A sheet is folded and punched. It is opened again, one fold to a picture."""

from typing import NamedTuple

from sources.tasks.boards import cells, column, extent, name, names, rows_of
from sources.tasks.script import Script, Solved, count, mark

_EDGES: dict[complex, tuple[str, str]] = {
    1: ("left", "左"),
    -1: ("right", "右"),
    1j: ("top", "上"),
    -1j: ("bottom", "下"),
}


class _Fold(NamedTuple):
    way: complex
    """In which the flap moves."""
    crease: float
    before: frozenset[complex]

    def along(self, cell: complex) -> float:
        return cell.real if self.way.real else cell.imag

    def mirrored(self, cell: complex) -> complex:
        return cell + 2 * (self.crease - self.along(cell)) * (1 if self.way.real else 1j)

    @property
    def flap(self) -> set[complex]:
        sign = self.way.real + self.way.imag
        return {cell for cell in self.before if (self.along(cell) - self.crease) * sign < 0}

    def lines(self, s: Script, some: set[complex]) -> str:
        ends = sorted({min(map(self.along, some)), max(map(self.along, some))})
        called = [column(each) if self.way.real else f"{each:g}" for each in ends]
        en, zh = ("column", "列") if self.way.real else ("row", "行")
        return s.t(
            f"{en}{'s' * (len(ends) - 1)} {' to '.join(called)}",
            f"{'第' * (not self.way.real)}{'至'.join(called)}{zh}",
        )

    def line(self, s: Script) -> str:
        a, b = self.crease - 0.5, self.crease + 0.5
        if self.way.real:
            return s.t(
                f"between columns {column(a)} and {column(b)}", f"{column(a)}、{column(b)}两列之间"
            )
        return s.t(f"between rows {a:g} and {b:g}", f"第{a:g}、{b:g}两行之间")


def make(s: Script) -> Solved:
    side, creases, punches = s.by_level(
        (s.rng.choice((6, 7, 8)), 1, 1),
        (s.rng.choice((6, 7)), 2, 2),
        (8, 3, 1),
        (8, 3, 2),
        (10, 4, 2),
    )
    while not (made := _folded(s, side, creases, punches)):
        pass
    folds, packet, holes = made
    told = s.clauses(
        s.t(
            f"the {_EDGES[fold.way][0]} part is folded over along the line {fold.line(s)}",
            f"沿{fold.line(s)}的线把{_EDGES[fold.way][1]}边的部分折过去",
        )
        for fold in folds
    )
    order = s.t(", in this order", "依次") * (creases > 1)
    s.ask(
        f"A square «sheet of paper|piece of card|napkin» covers the whole {side} by {side} grid. "
        f"It is folded {('once', 'twice', 'three times', 'four times')[creases - 1]}{order}: "
        f"{told}. Then it is punched through all its layers, as shown. "
        "«Which cells have holes when it is opened out|Once it is unfolded, where are the holes»?",
        f"一张正方形«纸片|卡纸|彩纸»正好盖满{side}×{side}的方格。{order}{told}。然后如图打孔，"
        "穿透所有纸层。«完全展开后，哪些格子上有孔|把纸展开，孔在哪些格子里»？",
    )
    colour = s.rng.choice(("orange", "blue", "green", "purple"))
    s.show(
        _sheet(side, packet, holes, colour),
        f"A grid with {extent(s, side)}. The folded paper covers {_span(s, packet)}, "
        f"with {'holes' if holes[1:] else 'a hole'} at {s.listed(names(holes))}.",
        f"一张方格图，{extent(s, side)}。折好的纸占据{_span(s, packet)}，"
        f"孔在{s.listed(names(holes))}。",
    )
    state = {
        "side": side,
        "folds": [(_EDGES[fold.way][0], fold.crease) for fold in folds],
        "holes": names(holes),
    }
    s.say(
        "«When a flap opens, each hole that went through it gets a twin, mirrored in the crease.|"
        "A hole through a flap shows up again at its mirror image in the crease.»"
        + " I'll undo the folds from last to first."
        * (creases > 1),
        "«打开一折时，穿过折片的孔会在折痕另一侧的对称位置再出现一个。"
        "|折片上的孔展开后与原来的孔关于折痕对称。»" + "从最后一折倒着展开。" * (creases > 1),
    )
    for index, fold in reversed(list(enumerate(folds))):
        pierced = [hole for hole in holes if fold.mirrored(hole) in fold.flap]
        twins, under = (
            [fold.mirrored(hole) for hole in pierced],
            fold.lines(s, set(map(fold.mirrored, fold.flap))),
        )
        which = s.t(
            ("first", "second", "third", "fourth")[index] + " ", f"第{'一二三四'[index]}折的"
        ) * (creases > 1)
        caught = (
            s.t("all the holes", "所有的孔")
            if len(pierced) == len(holes) > 2
            else s.listed(names(pierced))
        )
        only = s.t("only ", "只") * (len(pierced) < len(holes))
        s.say(
            f"The {which}fold's flap lies on {under}, so it «covers|takes in» {only}{caught}.",
            f"{which}折片盖在{under}上，{only}盖住了{caught}。",
        )
        holes = holes + twins
        if len(twins) == 1:
            away = round(abs(fold.along(twins[0]) - fold.crease) + 0.5)
            s.decide(
                "«That is a single reflection|There is just one hole to mirror», "
                "so «I can count it out without drawing|counting cells is enough».",
                "«这一折只需对称一次|只有一个孔要作对称»，«数一数格子就行|不必画图»。",
            )
            s.say(
                f"The hole is in cell {away} counting from the crease, "
                f"and cell {away} on the other side is {name(twins[0])}, so a hole appears there.",
                f"这个孔是从折痕数起的第{away}格，另一侧的第{away}格是{name(twins[0])}，"
                "那里多出一个孔。",
            )
        else:
            _open(s, fold, _sheet(side, fold.before, holes, colour), holes, twins)
    s.say(
        f"The sheet is flat now, with holes at {s.listed(names(holes))}.",
        f"纸已完全展开，孔在{s.listed(names(holes))}。",
    )
    return Solved(state, ", ".join(names(holes)), {"rule": "set"})


def _folded(
    s: Script, side: int, creases: int, punches: int
) -> tuple[list[_Fold], frozenset[complex], list[complex]] | None:
    """None unless every fold adds a hole."""
    paper, axis, folds = frozenset(cells(side, side)), s.rng.choice((1, 1j)), []
    for _ in range(creases):
        axis, sign = 1j if axis == 1 else 1, s.rng.choice((1, -1))
        lines = sorted({(cell / axis).real for cell in paper})[::sign]
        width = s.rng.randint(max(1, len(lines) // 2 - 1), len(lines) // 2)
        folds.append(_Fold(axis * sign, lines[width] - sign / 2, paper))
        paper -= folds[-1].flap
    punched = s.rng.sample(sorted(paper, key=name), punches)
    holes = punched[:]
    for fold in reversed(folds):
        if not (twins := [twin for hole in holes if (twin := fold.mirrored(hole)) in fold.before]):
            return None
        holes += twins
    return (
        (folds, paper, punched)
        if len(holes) <= 14 and (creases == 1 or len(holes) > punches + creases)
        else None
    )


def _span(s: Script, paper: frozenset[complex]) -> str:
    first, *_, last = names(paper)
    return s.t(f"the rectangle from {first} to {last}", f"从{first}到{last}的长方形")


def _sheet(side: int, paper: frozenset[complex], holes: list[complex], colour: str) -> list[str]:
    signs = dict.fromkeys(paper, ".") | dict.fromkeys(holes, "o")
    first, last = min(paper, key=abs), max(paper, key=abs)
    return [
        mark("board", 44, colour, text=" ".join(rows_of(signs, side, "-"))),
        mark("box", first - 0.5 - 0.5j, last + 0.5 + 0.5j, colour),
    ]


def _open(
    s: Script, fold: _Fold, sheet: list[str], holes: list[complex], twins: list[complex]
) -> None:
    s.decide(
        "«To keep each hole at its right distance from the crease|To see where all the holes "
        "then lie|So as not to misplace a reflection», I'll draw the paper with this flap open.",
        "«为了让每个孔到折痕的距离不出错|孔的位置要一个个对称过去|免得把对称位置数错»，"
        "«画出打开这一折后的样子|把这一折展开画出来»。",
    )
    across = [cell.imag if fold.way.real else cell.real for cell in fold.before]
    ends = [
        complex(fold.crease, each) if fold.way.real else complex(each, fold.crease)
        for each in (min(across) - 0.5, max(across) + 0.5)
    ]
    old, new = s.listed(names(set(holes) - set(twins))), s.listed(names(twins))
    s.draw(
        [*sheet, mark("line", *ends, "red dashed"), mark("circle", *names(twins), 0.33, "red")],
        f"‹The paper now covers {_span(s, fold.before)}, with a dashed red crease {fold.line(s)}. "
        f"Holes as before: {old}. New, ringed in red:|Mirroring in the line {fold.line(s)} adds› "
        f"{new}.",
        f"‹纸现在占据{_span(s, fold.before)}，{fold.line(s)}有一条红色虚线折痕。原有的孔：{old}。"
        f"红圈标出的新孔：|关于{fold.line(s)}的线对称，多出›{new}。",
    )
    s.say(
        f"«That makes|Now there are» {count(len(holes), 'hole')}.",
        f"«现在有|这样就有»{len(holes)}个孔。",
    )
