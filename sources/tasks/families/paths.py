"""Shortest paths by Dijkstra's method, and greatest flows by augmenting paths."""

from itertools import pairwise
from string import ascii_uppercase as _NAMES
from typing import NamedTuple

from sources.tasks.networks import Edge, lattice, reached
from sources.tasks.script import Script, Solved, mark, total, view

_MAPS = (
    (
        "The map shows towns, and the length in km of each two-way road.",
        "图中是几个城镇，每条双向道路上标着长度（千米）。",
    ),
    (
        "The graph shows routers, and the delay in ms of each two-way link.",
        "图中是若干路由器，每条双向链路上标着延迟（毫秒）。",
    ),
    (
        "The diagram shows stations, and the minutes that each line takes in either direction.",
        "图中是若干车站，每段线路上标着所需的分钟数，两个方向相同。",
    ),
    ("Here is an undirected graph with a weight on each edge.", "下面是一个带权无向图。"),
)


class _Round(NamedTuple):
    """A node is settled, and offers its neighbours new labels."""

    node: int
    offers: dict[int, int]
    better: dict[int, int]
    open: dict[int, int]
    """The labels that are not yet final, afterwards."""

    @property
    def is_drawn(self) -> bool:
        """A single new label, or a choice between two, is no trouble in words."""
        return self.node > 0 and len(self.better) > 1 and len(self.open) > 2


def make(s: Script) -> Solved:
    columns, rows = s.by_level((s.rng.randint(3, 4), 2), (4, 2), (3, 3), (4, 3), (5, 3))
    # The same ends throughout, so that the question says nothing of the route.
    start, goal = 0, columns * rows - 1
    is_flow = s.level in (2, 3) and s.rng.random() < 0.5
    while True:
        places, edges = lattice(s.rng, columns, rows, 0.8)
        lengths = {edge: s.rng.randint(1, 12) for edge in edges}
        near = {
            here: {a + b - here: lengths[a, b] for a, b in edges if here in (a, b)}
            for here in range(len(places))
        }
        rounds = _rounds(near, goal)
        if s.level == 1 or is_flow or sum(each.is_drawn for each in rounds) >= s.level - 1:
            break
    nodes = [
        view(places, 0.45, 125),
        *(mark("node", place, text=_NAMES[k]) for k, place in enumerate(places)),
    ]
    if is_flow:
        return _flow(s, nodes, edges)
    if s.level == 1:
        start = s.rng.randrange(len(places))
        goal = min(near[start], key=near[start].__getitem__)
    a, z = _NAMES[start], _NAMES[goal]
    s.ask(*s.rng.choice(_MAPS))
    if s.level == 1:
        s.ask(
            f"What is the «least|smallest» total of any route from {a} to {z}?",
            f"从{a}到{z}的路线中，总和最小是多少？",
        )
    else:
        s.ask(
            f"«Find a route from {a} to {z} with the least total|Which route from {a} to {z} has "
            "the smallest total? Give one», as a list of letters.",
            f"«求从{a}到{z}总和最小的一条路线|从{a}到{z}怎样走总和最小？给出一条路线»，"
            "按顺序写出字母。",
        )
    named = {_NAMES[a] + _NAMES[b]: length for (a, b), length in lengths.items()}
    state = {"lengths": named, "start": a, "goal": z}
    told = s.series(f"{edge} {length}" for edge, length in named.items())
    s.show(
        [*nodes, *(f"line {edge[0]} {edge[1]} grey: {length}" for edge, length in named.items())],
        f"A network of {len(places)} nodes in {rows} rows. Its edges and their numbers: {told}.",
        f"{len(places)}个结点排成{rows}行的网络。各边及其数值：{told}。",
    )
    if s.level == 1:
        out = s.listed(
            s.t(f"{length} to {_NAMES[k]}", f"到{_NAMES[k]}是{length}")
            for k, length in near[start].items()
        )
        s.say(f"The edges from {a} are {out}.", f"从{a}出发的边，{out}。")
        s.decide(
            f"«The direct edge to {z} is as short as any of them|No edge from {a} is shorter than "
            f"the one straight to {z}», so «there is no search to keep track of|I need not label "
            "the graph».",
            f"«直达{z}的边已经是其中最短的|从{a}出发没有比直达{z}更短的边»，"
            "«不需要逐点搜索|不必在图上标号»。",
        )
        s.say(
            f"Any other route spends at least {near[start][goal]} on its first edge and then has "
            "further to go, so the direct one is best.",
            f"别的路线第一步就至少要{near[start][goal]}，之后还得继续走，所以直达最好。",
        )
        return Solved(state, str(near[start][goal]))
    check = {"rule": "path", "among": list(_NAMES[: len(places)]), "lengths": named}
    return Solved(state, _route(_search(s, near, rounds, goal)), check)


def _route(path: list[int]) -> str:
    return " → ".join(_NAMES[each] for each in path)


def _rounds(near: dict[int, dict[int, int]], goal: int) -> list[_Round]:
    rounds, waiting, settled = [], {0: 0}, set()
    while (here := min(waiting, key=lambda k: (waiting[k], k != goal, k))) != goal:
        settled.add(here)
        offers = {k: waiting[here] + length for k, length in near[here].items() if k not in settled}
        better = {k: offer for k, offer in offers.items() if offer < waiting.get(k, 999)}
        waiting = {k: label for k, label in (waiting | better).items() if k != here}
        rounds.append(_Round(here, offers, better, waiting))
    return rounds


def _search(
    s: Script, near: dict[int, dict[int, int]], rounds: list[_Round], goal: int
) -> list[int]:
    best, before, drawn = {0: 0}, dict[int, int](), dict[int, int]()
    s.say(
        "I'll use Dijkstra's method: label each node with the best total found so far, "
        "and always settle the open node with the smallest label. A comes first, at 0.",
        "用Dijkstra算法：给每个结点标上目前最小的总和，每次确定标号最小的未定结点。先确定A，"
        "标号为0。",
    )
    for each, chosen in zip(rounds, [*(later.node for later in rounds[1:]), goal], strict=True):
        here, better = each.node, each.better
        best, before = best | better, before | dict.fromkeys(better, here)
        sums = {
            k: total([best[here], near[here][k]] if here else [near[here][k]]) for k in each.offers
        }
        if each.is_drawn:
            _label(s, each, best, drawn := before)
        elif each.offers:
            offered = s.clauses(
                s.t(f"{sums[k]} for {_NAMES[k]}", f"到{_NAMES[k]}是{sums[k]}")
                + s.t(f", no better than its {best[k]}", f"，不比原来的{best[k]}小")
                * (k not in better)
                for k in each.offers
            )
            s.say(
                f"«Going on from it gives|Its edges give» {offered}.",
                f"«从它再往前|由它出发»，{offered}。",
            )
            if here and len(better) == 1:
                s.decide(
                    "«That is only one new label|Just one label changes», "
                    "«so I need not draw|and I can keep that in mind».",
                    "«只有一个标号要改|新标号只有一个»，«不必画图|记住就行»。",
                )
        else:
            s.say("All its neighbours are settled already.", "它的邻点都已确定。")
        tie = s.t(", tied for least", "（并列最小）") * (
            list(each.open.values()).count(best[chosen]) > 1
        )
        s.say(
            "«The smallest open label is|Of the open nodes, the least is|Next comes» "
            f"{_NAMES[chosen]} at {best[chosen]}{tie}«, so I settle it|, and that is now final».",
            f"«未定结点中标号最小的是|接下来最小的是»{_NAMES[chosen]}，为{best[chosen]}{tie}，"
            "«把它确定下来|它就此确定»。",
        )
    path = [goal]
    while path[-1]:
        path.append(before[path[-1]])
    back, steps = (
        s.listed(_NAMES[k] for k in path[1:]),
        total([near[a][b] for a, b in pairwise(path[::-1])]),
    )
    how = s.t("Going back to where each label came from", "按各标号的来源")
    if all(drawn.get(a) == b for a, b in pairwise(path)):
        how = s.t(f"‹Following the red arrows backwards|{how}›", f"‹逆着红色箭头|{how}›")
    s.say(
        f"That is the goal. {how}, I come to {back}, and the edges add up to {steps}.",
        f"这正是终点。{how}往回走，依次是{back}，各边之和为{steps}。",
    )
    return path[::-1]


def _label(s: Script, step: _Round, best: dict[int, int], before: dict[int, int]) -> None:
    name, settled = _NAMES[step.node], [_NAMES[k] for k in best if k not in step.open]
    s.decide(
        "«To keep the labels straight|So that I can compare all the open nodes|Since the next "
        "choice depends on every label», I'll «write them on the graph, "
        f"with what {name} offers its neighbours|label the graph, going on from {name}».",
        "«为了不把标号记乱|为了比较所有未定的结点|下一步选谁取决于全部标号»，"
        f"«把经{name}得到的新标号连同已有的写到图上|从{name}出发更新标号，写在图上»。",
    )
    new = s.clauses(
        s.t(
            f"{_NAMES[k]}, labelled {label} ({best[step.node]} + {label - best[step.node]})",
            f"{_NAMES[k]}为{label}（{best[step.node]} + {label - best[step.node]}）",
        )
        for k, label in step.better.items()
    )
    kept = s.series(
        f"{_NAMES[k]} {label}" for k, label in step.open.items() if k not in step.better
    )
    rest = s.t(f" Still open from before: {kept}.", f"其余未定的：{kept}。") * bool(kept)
    marks = [
        mark("node", *settled, "green"),
        *(f"arrow {_NAMES[k]} {_NAMES[to]} red" for to, k in before.items()),
    ]
    s.draw(
        [*marks, *(f"text {_NAMES[k]} blue: {label}" for k, label in best.items())],
        f"‹The graph with blue labels, {s.listed(settled)} in green as settled, "
        f"and a red arrow into each node reached. New arrows lead from {name} to|From {name} I "
        f"reach› {new}.{rest}",
        f"‹图上写着蓝色标号，已确定的{s.listed(settled)}涂成绿色，红色箭头表示各点的来路。"
        f"|›由{name}更新：{new}。{rest}",
        on=1,
    )


def _augmenting(spare: dict[Edge, int], sink: int) -> list[int] | None:
    """The widest path. Edges lead to higher indexes, and are listed in order of their tails."""
    widest = {0: (99, [0])}
    for (a, b), room in sorted(spare.items()):
        if a in widest and min(widest[a][0], room) > widest.get(b, (0,))[0]:
            widest[b] = min(widest[a][0], room), [*widest[a][1], b]
    return widest[sink][1] if sink in widest else None


def _flow(s: Script, nodes: list[str], edges: list[Edge]) -> Solved:
    sink = len(nodes) - 2
    while True:
        limits = {(a, b): s.rng.randint(2, 9) + 5 * (a == 0 or b == sink) for a, b in edges}
        states, paths = [limits], []
        while path := _augmenting(states[-1], sink):
            sent = min(states[-1][edge] for edge in pairwise(path))
            states.append(states[-1] | {edge: states[-1][edge] - sent for edge in pairwise(path)})
            paths.append((path, sent))
        side = sorted(reached(0, [edge for edge, room in states[-1].items() if room]))
        cut = [(a, b) for a, b in edges if a in side and b not in side]
        # Otherwise some flow would have to be sent back.
        if sum(limits[edge] for edge in cut) == sum(sent for _, sent in paths) and paths[1:]:
            break
    z = _NAMES[sink]
    s.ask(
        "Each arrow is a one-way «pipe|channel|link», labelled with its capacity. "
        f"«What is the greatest flow|How much can flow at most» from A to {z}?",
        f"图中每个箭头是一条单向«管道|通道|链路»，数字是它的容量。«求从A到{z}的最大流量。"
        f"|从A到{z}最多能通过多少流量？»",
    )

    def drawn(spare: dict[Edge, int]) -> list[str]:
        return [
            *nodes,
            *(
                f"arrow {_NAMES[a]} {_NAMES[b]}" + (f": {room}" if room else " pink dashed")
                for (a, b), room in spare.items()
            ),
        ]

    def told(spare: dict[Edge, int]) -> str:
        return s.series(f"{_NAMES[a]}→{_NAMES[b]} {room}" for (a, b), room in spare.items() if room)

    s.show(
        drawn(limits),
        f"A network of arrows with these capacities: {told(limits)}.",
        f"一个有向网络，各边的容量：{told(limits)}。",
    )
    s.say(
        "I'll send flow along one path at a time, until no path has room.",
        "每次找一条还有余量的路径送流，直到找不到为止。",
    )
    for (path, sent), spare, after in zip(paths, states, states[1:], strict=False):
        rooms = s.listed(spare[edge] for edge in pairwise(path))
        s.say(
            f"«There is room along|One open path is» {_route(path)}, with {rooms} to spare, "
            f"so it takes {sent}.",
            f"«路径|可以走»{_route(path)}，各段余量是{rooms}，能送{sent}。",
        )
        s.decide(
            "«To see what is still open|Since paths share edges», "
            "I'll redraw the network with the capacity that is left.",
            "«为了看清哪里还能走|各条路径会共用一些边»，把剩余的容量重新画出来。",
        )
        full = s.series(f"{_NAMES[a]}→{_NAMES[b]}" for (a, b), room in after.items() if not room)
        s.draw(
            drawn(after),
            f"‹The network again. Full, and dashed in pink|Full›: {full}. Capacity left: "
            f"{told(after)}.",
            f"‹重画的网络。已满的边画成粉色虚线|已满的边›：{full}。剩余容量：{told(after)}。",
        )
    out, group = (
        s.listed(f"{_NAMES[a]}→{_NAMES[b]}" for a, b in cut),
        s.listed(_NAMES[k] for k in side[1:]) if side[1:] else "",
    )
    stuck = (
        s.t(f"From A I can now get only to {group}.", f"现在从A只能走到{group}。")
        if group
        else s.t("Now I cannot leave A at all.", "现在从A已经走不出去了。")
    )
    s.say(
        f"{stuck} The edges that lead out, {out}, had capacities "
        f"{total([limits[edge] for edge in cut])}, so no flow can be greater. "
        f"I have sent {total([sent for _, sent in paths])}, which meets that bound.",
        f"{stuck}通向外面的边是{out}，原容量合计{total([limits[edge] for edge in cut])}，"
        f"任何流都不会超过它。已送出{total([sent for _, sent in paths])}，正好达到这个上界。",
    )
    return Solved(
        {"limits": {_NAMES[a] + _NAMES[b]: limit for (a, b), limit in limits.items()}, "goal": z},
        str(sum(sent for _, sent in paths)),
    )
