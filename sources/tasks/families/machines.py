"""Traps in a state machine, and the causal past of an event among messages."""

from itertools import pairwise

from sources.tasks.networks import lattice, reached
from sources.tasks.script import Script, Solved, mark, view

_STATES = (
    ("Idle", "空闲"),
    ("Queued", "排队"),
    ("Loading", "加载"),
    ("Running", "运行"),
    ("Paused", "暂停"),
    ("Waiting", "等待"),
    ("Retry", "重试"),
    ("Locked", "锁定"),
    ("Review", "审核"),
    ("Saving", "保存"),
    ("Syncing", "同步"),
    ("Backoff", "退避"),
    ("Testing", "测试"),
    ("Draft", "草稿"),
    ("Held", "挂起"),
)


def make(s: Script) -> Solved:
    return _messages(s) if s.level > 2 and s.rng.random() < 0.5 else _traps(s)


def _traps(s: Script) -> Solved:
    rng = s.rng
    columns, rows = s.by_level(
        (rng.randint(3, 4), rng.randint(2, 3)), (4, 2), (3, 3), (4, 3), (5, 3)
    )
    size = columns * rows
    while True:
        places, links = lattice(rng, columns, rows, 0.6)
        # Edges at the rim of one patch all point inwards, which makes it a trap.
        centre = rng.choice(places)
        nearest = [k for _, k in sorted((abs(z - centre), k) for k, z in enumerate(places))]
        trap, goal = nearest[: rng.randint(3, size // 2)], rng.choice(nearest[size // 2 :])
        edges = [(a, b) if rng.random() < 0.5 else (b, a) for a, b in links]
        edges = [
            (b, a)
            if a == goal or (s.level > 1 and a in trap and b not in (*trap, goal))
            else (a, b)
            for a, b in edges
        ]
        for stuck_at in set(range(size)) - {goal} - {a for a, _ in edges}:
            into = [
                k for k, (a, b) in enumerate(edges) if b == stuck_at and (a in trap) == (b in trap)
            ]
            if into:
                turned = rng.choice(into)
                edges[turned] = edges[turned][::-1]
        safe, direct = reached(goal, [(b, a) for a, b in edges]), [a for a, b in edges if b == goal]
        if set(range(size)) - {a for a, _ in edges} == {goal} and (
            s.level == 1 or len(direct) + 3 <= len(safe) < size
        ):
            break
    names = [s.t(*each) for each in rng.sample(_STATES, size)]
    names[goal] = done = s.t("Done", "完成")
    order = [k for k in rng.sample(range(size), size) if k != goal]
    listing = "\n".join(
        f"{names[k]} → {s.series(names[b] for a, b in edges if a == k)}" for k in order
    )
    s.ask(
        "A «job|workflow|request» moves between states. Each line gives a state and those that "
        f"it can go to next.\n{listing}\n",
        "一个«任务|工作流|请求»在若干状态之间转移。每行给出一个状态和它下一步可以进入的状态。\n"
        f"{listing}\n",
    )
    firsts = s.listed(names[k] for k in order if k in direct)
    state, check = (
        {"edges": sorted(edges), "goal": goal, "is_direct": s.level == 1},
        {"rule": "set", "among": [names[k] for k in order]},
    )
    if s.level == 1:
        s.ask(
            f"Which states can reach {done} in a single step?",
            f"哪些状态只需一步就能进入“{done}”？",
        )
        s.say(
            f"I need the lines that have {done} on the right.",
            f"要找的是右边出现“{done}”的那些行。",
        )
        s.decide(
            "«No path has to be followed|One step is all that counts», "
            "so «scanning the list is enough|a state diagram would add nothing».",
            "«不需要顺着路径追踪|只看一步转移»，«把列表扫一遍就够了|不必画状态图»。",
        )
        s.say(f"It appears after {firsts}.", f"它们是{firsts}。")
        return Solved(state, s.series(names[k] for k in order if k in direct), check)
    s.ask(f"From which states can it never reach {done}?", f"从哪些状态出发，永远到不了“{done}”？")
    s.say(
        f"{firsts} lead{'s' * (len(direct) == 1)} straight to {done}, "
        "but the others may get there by a long way round, or only go in circles.",
        f"{firsts}能直接进入“{done}”，其余状态也许绕远路能到，也许只会兜圈子。",
    )
    s.decide(
        "«Loops are hard to see in a list|Following paths through this list is slow and easy to "
        "get wrong», so I'll draw the state diagram.",
        "«在列表里很难看出回路|对着列表追踪路径既慢又容易错»，«画出状态图|把状态图画出来»。",
    )
    marks = [
        view(places, 0.5, 125),
        *(
            mark("node", place, "small", "green" * (k == goal), text=names[k])
            for k, place in enumerate(places)
        ),
    ]
    layout = s.clauses(s.series(names[row::rows]) for row in range(rows))
    s.draw(
        [*marks, *(f"arrow {names[a]} {names[b]}" for a, b in edges)],
        f"‹The state diagram, with an arrow for each listed transition and {done} in green. "
        f"Its rows: {layout}.|›",
        f"‹状态图，每个转移画成一个箭头，“{done}”为绿色。各行依次是：{layout}。|›",
    )
    via = {k: next(b for b in safe if (k, b) in edges) for k in safe[1:]}
    steps = s.clauses(
        s.t(f"{names[k]} leads to {names[via[k]]}", f"{names[k]}通向{names[via[k]]}")
        for k in safe[1:]
        if k not in direct
    )
    s.say(
        f"Going backwards ‹along the arrows|through the list› from there: {steps}. "
        "So all of these can finish too.",
        f"从这几个状态‹逆着箭头|›往回找：{steps}。所以它们也都能完成。",
    )
    s.decide(
        "«What is left can be checked where it stands|The arrows of the remaining states are all "
        "in view», so «the diagram needs no more marks|I need not draw again».",
        "«只剩少数几个状态要查|其余状态的箭头在图上都看得见»，«不必再画|不用再做记号»。",
    )
    stuck = [names[k] for k in order if k not in safe]
    s.say(
        f"That leaves {s.listed(stuck)}, and every ‹arrow|transition› from one of them ends at "
        "another of them. There is no way out of that group.",
        f"剩下的是{s.listed(stuck)}，从它们出发的‹箭头|转移›都落在这几个状态之内，出不去。",
    )
    return Solved(state, s.series(stuck), check)


def _messages(s: Script) -> Solved:
    rng, (processes, number) = s.rng, s.by_level((), (), ("PQR", 6), ("PQRS", 8), ("PQRS", 11))
    while True:
        events, flying, sent = list[tuple[str, int, bool]](), list[tuple[str, int]](), 0
        labels = rng.sample(range(1, number + 1), number)
        while sent < number or flying:
            if sent < number and (not flying or (len(flying) < 2 and rng.random() < 0.35)):
                source, target = rng.sample(processes, 2)
                events.append((source, labels[sent], True))
                flying.append((target, labels[sent]))
                sent += 1
            else:
                events.append((*flying.pop(rng.randrange(len(flying))), False))
        lines = {p: [k for k, event in enumerate(events) if event[0] == p] for p in processes}
        sends = {label: k for k, (_, label, is_send) in enumerate(events) if is_send}
        arrows = [(sends[label], k) for k, (_, label, is_send) in enumerate(events) if not is_send]
        asked = rng.choice(arrows[-3:])[1]
        past = reached(
            asked,
            [(b, a) for a, b in arrows]
            + [(b, a) for line in lines.values() for a, b in pairwise(line)],
        )
        if (
            all(set(line) & set(past) for line in lines.values())
            and len(past) <= len(events) - 3
            and _is_legible(
                [complex(42 * k, 95 * processes.index(each[0])) for k, each in enumerate(events)],
                arrows,
            )
        ):
            break
    names = {
        k: f"{p.lower()}{place}" for p, line in lines.items() for place, k in enumerate(line, 1)
    }
    logs = "\n".join(
        f"{p}: "
        + s.series(
            s.t(
                f"{names[k]} {'sends' if events[k][2] else 'receives'} m{events[k][1]}",
                f"{names[k]}{'发送' if events[k][2] else '接收'}m{events[k][1]}",
            )
            for k in line
        )
        for p, line in lines.items()
    )
    e = names[asked]
    s.ask(
        f"{len(processes)} processes exchange messages. Each log lists one process's events in "
        f"order.\n{logs}\nHow many events happened before {e}, "
        f"in Lamport's sense that a chain of local steps and messages leads from them to {e}?",
        f"{len(processes)}个进程互发消息，下面按顺序列出各进程的事件。\n{logs}\n"
        f"按Lamport的“先发生”关系（能经由进程内的先后和消息传递到达），有多少个事件先于{e}发生？",
    )
    s.say(
        f"I have to go backwards from {e}, jumping from each receipt to its sending.",
        f"要从{e}往回追，每遇到一次接收，就跳到对应的发送。",
    )
    s.decide(
        "«The two ends of a message are in different logs|The logs do not show how the processes "
        "interleave», so I'll draw a space–time diagram.",
        "«一条消息的两端分散在不同的日志里|从日志看不出各进程怎样交错»，"
        "«画出时空图|把它们画成时空图»。",
    )
    marks = [
        mark(
            "view",
            -1.8 - 0.6j,
            complex(len(events) + 0.4, len(processes) - 0.4),
            42 * len(events) + 90,
            95 * len(processes),
        )
    ]
    for y, p in enumerate(processes):
        marks += [
            mark("text", complex(-1.3, y), text=p),
            mark("line", complex(-0.8, y), complex(len(events), y), "grey thin"),
        ]
    marks += [
        mark("node", complex(k, processes.index(event[0])), "small", text=names[k])
        for k, event in enumerate(events)
    ]
    told = s.series(f"{names[a]}→{names[b]}" for a, b in arrows)
    s.draw(
        [*marks, *(f"arrow {names[a]} {names[b]} blue" for a, b in arrows)],
        "‹A line of events for each process, with time running to the right. "
        f"Blue arrows are the messages|The messages join these events›: {told}.",
        f"‹每个进程一条横线，事件从左到右排列。蓝色箭头是消息|各条消息连接的事件›：{told}。",
    )
    latest = _go_back(s, asked, {b: a for a, b in arrows}, names)
    counts = [lines[p].index(latest[p]) + (latest[p] != asked) for p in processes]
    s.decide(
        "«On each line the past is everything up to one event|I know how far the past reaches on "
        "every line», so «I can count without marking it|counting needs no new picture».",
        "«每条线上先发生的都是开头的一段|每条线追到哪里都已清楚»，«直接数就行|不必再画»。",
    )
    each = s.listed(
        s.t(f"{n} on {p}", f"{p}上{n}个") for p, n in zip(processes, counts, strict=True)
    )
    s.say(
        f"Leaving out {e} itself, that is {each}, or {sum(counts)} in all.",
        f"不算{e}本身，{each}，共{sum(counts)}个。",
    )
    return Solved(
        {
            "logs": {p: [(events[k][1], events[k][2]) for k in line] for p, line in lines.items()},
            "asked": e,
        },
        str(sum(counts)),
    )


def _is_legible(places: list[complex], arrows: list[tuple[int, int]]) -> bool:
    """No arrow runs through an event that is not one of its ends."""
    return all(
        abs(((between - places[a]) / (places[b] - places[a])).imag) * abs(places[b] - places[a])
        > 21
        for a, b in arrows
        for between in places[a + 1 : b]
    )


def _go_back(
    s: Script, asked: int, sender: dict[int, int], names: dict[int, str]
) -> dict[str, int]:
    """The last event of each process that leads to the one asked about."""
    latest = {names[asked][0].upper(): asked}
    for k in range(asked, -1, -1):
        if k in sender and k <= latest.get(names[k][0].upper(), -1):
            source = sender[k]
            if source > latest.get(p := names[source][0].upper(), -1):
                latest[p] = source
                end = latest[names[k][0].upper()]
                whose = s.t(f", which comes before {names[end]},", f"在{names[end]}之前，它") * (
                    end != k
                )
                s.say(
                    f"‹The arrow into|The message received at› {names[k]}{whose} starts at "
                    f"{names[source]}, so {p} counts up to {names[source]}.",
                    f"{names[k]}{whose}收到的消息来自{names[source]}，"
                    f"所以{p}上直到{names[source]}都算。",
                )
    s.say(
        "No other ‹arrow|message› into these stretches starts beyond them.",
        "进入这几段的其他‹箭头|消息›，起点都没有超出这个范围。",
    )
    return latest
