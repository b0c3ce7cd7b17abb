"""Shortest paths by Dijkstra's method, and greatest flows by augmenting paths."""

from itertools import pairwise
from string import ascii_uppercase as _NAMES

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


def make(s: Script) -> Solved:
    columns, rows = s.by_level((s.rng.randint(3, 4), 2), (3, 2), (4, 2), (3, 3), (5, 3))
    places, edges = lattice(s.rng, columns, rows, 0.8)
    nodes = [
        view(places, 0.45, 125),
        *(mark("node", place, text=_NAMES[k]) for k, place in enumerate(places)),
    ]
    if s.level in (3, 4) and s.rng.random() < 0.5:
        return _flow(s, nodes, edges)
    lengths = {edge: s.rng.randint(1, 12) for edge in edges}
    # The same ends throughout, so that the question says nothing of the route.
    start, goal = 0, len(places) - 1
    near = {
        here: {a + b - here: lengths[a, b] for a, b in edges if here in (a, b)}
        for here in range(len(places))
    }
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
    return Solved(state, _route(_search(s, near, start, goal)), check)


def _route(path: list[int]) -> str:
    return " → ".join(_NAMES[each] for each in path)


def _search(s: Script, near: dict[int, dict[int, int]], start: int, goal: int) -> list[int]:
    best, before, settled, here = {start: 0}, dict[int, int](), list[int](), start
    s.say(
        "I'll use Dijkstra's method: label each node with the best total found so far, "
        f"and always settle the open node with the smallest label. {_NAMES[start]} comes first, "
        "at 0.",
        "用Dijkstra算法：给每个结点标上目前最小的总和，每次确定标号最小的未定结点。"
        f"先确定{_NAMES[start]}，标号为0。",
    )
    while here != goal:
        settled.append(here)
        name, offers = (
            _NAMES[here],
            {k: best[here] + length for k, length in near[here].items() if k not in settled},
        )
        better = {k: offer for k, offer in offers.items() if offer < best.get(k, 999)}
        if here == start:
            best, before = best | better, dict.fromkeys(better, here)
            firsts = s.listed(
                s.t(f"{offer} for {_NAMES[k]}", f"{_NAMES[k]}为{offer}")
                for k, offer in better.items()
            )
            s.say(f"Its edges give the labels {firsts}.", f"由它得到邻点的标号：{firsts}。")
        elif better:
            s.decide(
                "«To keep the labels straight|So that I can compare all the open nodes|Since the "
                f"next choice depends on every label», I'll «write on the graph what {name} "
                f"offers its neighbours|update the graph from {name}».",
                "«为了不把标号记乱|为了比较所有未定的结点|下一步选谁取决于全部标号»，"
                f"«把经{name}得到的新标号写到图上|从{name}出发更新图上的标号»。",
            )
            changes = s.clauses(
                s.t(
                    f"{_NAMES[k]}, now labelled {offer} ({best[here]} + {near[here][k]})",
                    f"{_NAMES[k]}为{offer}（{best[here]} + {near[here][k]}）",
                )
                for k, offer in better.items()
            )
            best, before = best | better, before | dict.fromkeys(better, here)
            kept = s.series(
                f"{_NAMES[k]} {best[k]}"
                for k in sorted(best)
                if k not in settled and k not in better
            )
            rest = s.t(f" Still open from before: {kept}.", f"其余未定的：{kept}。") * bool(kept)
            marks = [
                mark("node", *(_NAMES[k] for k in settled), "green"),
                *(f"arrow {_NAMES[k]} {_NAMES[to]} red" for to, k in before.items()),
            ]
            marks += [f"text {_NAMES[k]} blue: {label}" for k, label in best.items()]
            s.draw(
                marks,
                f"‹The graph with blue labels, {s.listed(_NAMES[k] for k in settled)} in green as "
                f"settled, and a red arrow into each node reached. New arrows from|From› {name}: "
                f"{changes}.{rest}",
                f"‹图上写着蓝色标号，已确定的{s.listed(_NAMES[k] for k in settled)}涂成绿色，"
                f"红色箭头表示各点的来路。|›由{name}更新：{changes}。{rest}",
                on=1,
            )
        elif offers:
            worse = s.listed(
                s.t(f"{offer} for {_NAMES[k]}", f"到{_NAMES[k]}是{offer}")
                for k, offer in offers.items()
            )
            s.say(
                f"Going on from it gives {worse}, which is no improvement.",
                f"从它再往前，{worse}，没有改进。",
            )
            s.decide(
                "«No label changes|The labels stay as they are», "
                "so «there is nothing to write on the graph|there is nothing to draw».",
                "«标号都不变|没有标号要改»，«图上不用添什么|不必画图»。",
            )
        else:
            s.say("All its neighbours are settled already.", "它的邻点都已确定。")
        here = min((k for k in best if k not in settled), key=lambda k: (best[k], k != goal, k))
        is_tied = sum(best[k] == best[here] for k in best if k not in settled) > 1
        tie = s.t(" (a tie, so either will do)", "（有并列，任取一个）") * is_tied
        s.say(
            "«The smallest open label is|Of the open nodes, the least is|Next comes» "
            f"{_NAMES[here]} at {best[here]}{tie}«, so I settle it|, which is now final».",
            f"«未定结点中标号最小的是|接下来最小的是»{_NAMES[here]}，为{best[here]}{tie}，"
            "«把它确定下来|它就此确定»。",
        )
    path = [goal]
    while path[-1] != start:
        path.append(before[path[-1]])
    back, steps = (
        s.listed(_NAMES[k] for k in path[1:]),
        total([near[a][b] for a, b in pairwise(path[::-1])]),
    )
    s.say(
        "That is the goal. ‹Following the red arrows backwards|Tracing the labels back› from it, "
        f"I come to {back}, and the edges add up to {steps}.",
        f"这正是终点。从它‹逆着红色箭头|按标号的来源›往回走，依次是{back}，各边之和为{steps}。",
    )
    return path[::-1]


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
