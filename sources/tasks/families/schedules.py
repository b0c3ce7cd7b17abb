"""Tasks that wait for one another, on a Gantt chart: the critical path, or the peak crew."""

from itertools import pairwise
from typing import NamedTuple

from sources.tasks.script import Script, Solved, count, mark, total


class _Task(NamedTuple):
    name: str
    days: int
    after: list[str]
    crew: int
    start: int

    @property
    def end(self) -> int:
        return self.start + self.days


def make(s: Script) -> Solved:
    rng, size = s.rng, s.by_level(s.rng.randint(5, 9), 6, 8, 10, 14)
    asks_crew = s.level > 1 and rng.random() < 0.5
    while True:
        tasks: dict[str, _Task] = {}
        for k, name in enumerate("ABCDEFGHJKLMNP"[:size]):
            recent = list(tasks)[-1 if s.level == 1 else -5 :]
            after = (
                sorted(rng.sample(recent, min(len(recent), rng.choice((1, 2, 2, 2)))))
                if k > (s.level > 1)
                else []
            )
            tasks[name] = _Task(
                name,
                rng.randint(2, 7),
                after,
                rng.randint(1, 6) * asks_crew,
                max((tasks[each].end for each in after), default=0),
            )
        # Without branches that meet, each chain could just be added up.
        meeting = sum(
            bool(task.after[1:]) and not _waits(tasks, *task.after[::-1]) for task in tasks.values()
        )
        if (s.level == 1 or meeting > size // 3) and (path := _critical(tasks)):
            break
    listing = "\n".join(
        f"{task.name}{s.t(': ', '：')}"
        + s.series(
            filter(
                None,
                (
                    s.t(f"{task.days} days", f"{task.days}天"),
                    s.t(count(task.crew, "worker"), f"{task.crew}人") if task.crew else "",
                    s.t(f"after {s.listed(task.after)}", f"须等{s.listed(task.after)}完成")
                    if task.after
                    else "",
                ),
            )
        )
        for task in tasks.values()
    )
    s.ask(
        "«A project|A building job|A software release|A stage production» has these tasks. "
        "Each starts as soon as those that it waits for are finished, "
        f"and any number can run at once.\n{listing}\n",
        "«一个项目|一项工程|一次软件发布|一场演出的筹备»包含下列任务。"
        f"每项任务在它要等的任务完成后立即开始，多项任务可以同时进行。\n{listing}\n",
    )
    state = {
        "tasks": [task[:4] for task in tasks.values()],
        "asked": "length" if s.level == 1 else "crew" if asks_crew else "path",
    }
    if s.level == 1:
        days = [task.days for task in tasks.values()]
        s.ask("How many days does it all take?", "全部完成需要多少天？")
        s.say(
            "Each task waits for the one listed just before it.",
            "每项任务等的都是紧挨在它前面的那一项。",
        )
        s.decide(
            "«They form a single chain with nothing in parallel|No two tasks ever overlap», "
            "so «a chart would show nothing new|I need no timeline».",
            "«它们连成一条链，没有并行|任何两项都不会同时进行»，«不必画甘特图|用不着画时间线»。",
        )
        s.say(f"The durations just add up: {total(days)}.", f"把工期直接相加：{total(days)}。")
        return Solved(state, str(sum(days)))
    if asks_crew:
        s.ask(
            "What is the largest number of workers busy at the same time?",
            "同一时刻最多有多少人在工作？",
        )
    else:
        s.ask(
            "Which tasks make up the critical path? List them in order.",
            "关键路径由哪些任务组成？请按顺序写出。",
        )
    _chart(s, tasks)
    if asks_crew:
        return Solved(state, str(_peak(s, list(tasks.values()))))
    s.say(
        f"The last ‹bar|task› to end is {path[0].name}, at {path[0].end}.",
        f"最晚结束的是{path[0].name}，在时刻{path[0].end}。",
    )
    s.decide(
        "«The path can be read backwards from the bars that are there|All the starts and ends "
        "are on the chart», so I need not draw more.",
        "«从现有的图上倒着就能读出路径|各项的起止图上都有了»，不必再画。",
    )
    steps = s.clauses(
        s.t(
            f"{a.name} starts at {a.start}, when {b.name} ends",
            f"{a.name}在{a.start}开始，等的是{b.name}",
        )
        for a, b in pairwise(path)
    )
    s.say(
        f"Going back through what each had to wait for: {steps}; and {path[-1].name} starts at 0.",
        f"往回找每一项最后等到的任务：{steps}；{path[-1].name}从0开始。",
    )
    return Solved(
        state,
        " → ".join(task.name for task in reversed(path)),
        {"rule": "sequence", "among": list(tasks)},
    )


def _waits(tasks: dict[str, _Task], later: str, earlier: str) -> bool:
    return any(each == earlier or _waits(tasks, each, earlier) for each in tasks[later].after)


def _critical(tasks: dict[str, _Task]) -> list[_Task] | None:
    """From the end. None if there are two, or it is very short."""
    path, rivals = [], list(tasks.values())
    while rivals:
        last = max(rivals, key=lambda task: task.end)
        if sum(task.end == last.end for task in rivals) > 1:
            return None
        path.append(last)
        rivals = [tasks[each] for each in last.after]
    return path if path[2:] else None


def _chart(s: Script, tasks: dict[str, _Task]) -> None:
    listed, picture = list(tasks.values()), None
    size, batch = len(listed), 6 if len(listed) == 6 else 4 if len(listed) == 8 else 5
    # The axis is longer than the project, so that it does not give the end away.
    span = (max(task.end for task in listed) // 5 + 1) * 5
    marks = [
        mark(
            "axes",
            0j,
            complex(span, size + 0.6),
            1,
            0,
            max(480, 24 * span),
            30 * size,
            text=s.t("days", "天"),
        )
    ]
    s.say(
        "A and B wait for nothing, so they start at time 0. "
        "Every other task starts at the latest end among those that it waits for.",
        "A和B不用等，从时刻0开始。其余每项的开始时刻，是它所等任务中最晚的结束时刻。",
    )
    for begin in range(0, size, batch):
        some = listed[begin : begin + batch]
        first, last = some[0], some[-1]
        if begin:
            ends = (s.series if s.is_chinese else s.listed)(
                s.t(f"{name} ends at {tasks[name].end}", f"{name}在{tasks[name].end}结束")
                for name in first.after
            )
            s.say(
                f"Next is {first.name}. ‹On the chart,|Here› {ends}, "
                f"so it starts at {first.start}.",
                f"接下来是{first.name}。‹从图上看，|›{ends}，所以它在{first.start}开始。",
            )
            s.decide(
                f"«I'll add {first.name} to {last.name}, lining each up with the bars that it "
                "waits for.|The next tasks hang on these ends, "
                f"so I'll go on with {first.name} to {last.name}.»",
                f"«对着前面的横条，把{first.name}到{last.name}接着画上。"
                f"|后面的任务取决于这些结束时刻，继续画{first.name}到{last.name}。»",
            )
        else:
            s.decide(
                "«Several tasks run side by side|There are too many starts and ends to remember»"
                ", so I'll «draw a Gantt chart|lay them on a timeline»"
                f"{f', beginning with A to {last.name}' * (batch < size)}.",
                "«有几项任务会同时进行|起止时刻太多，不好记»，«画一张甘特图|把它们排到时间轴上»"
                f"{f'，先画A到{last.name}' * (batch < size)}。",
            )
        for row, task in enumerate(some, begin):
            label = f"{task.name} ({task.crew})" if task.crew else task.name
            marks.append(
                mark(
                    "box",
                    complex(task.start, size - row - 0.38),
                    complex(task.end, size - row + 0.38),
                    "blue tint thin small",
                    text=label,
                )
            )
        told = s.series(
            s.t(
                f"{task.name} from {task.start} to {task.end}",
                f"{task.name}从{task.start}到{task.end}",
            )
            for task in some
        )
        crews = s.t(", with its workers in brackets", "，括号里是人数") * bool(first.crew)
        opening = (
            s.t("More bars are added", "图上又添了几条")
            if begin
            else s.t(
                f"A Gantt chart with a bar for each task{crews}", f"甘特图，每项任务一根横条{crews}"
            )
        )
        picture, marks = (
            s.draw(
                marks,
                f"‹{opening}|The times›: {told}.",
                f"‹{opening}|起止时刻›：{told}。",
                on=picture,
            ),
            [],
        )


def _peak(s: Script, tasks: list[_Task]) -> int:
    s.say(
        "The number at work can rise only when a task starts, "
        "so I ‹look down the chart|check› just after each start.",
        "人数只会在某项任务开始时增加，所以只需‹在图上竖着|›看每个开始时刻之后的情况。",
    )
    running = {
        time: [task for task in tasks if task.start <= time < task.end]
        for time in sorted({task.start for task in tasks})
    }
    crews = {time: [task.crew for task in some] for time, some in running.items()}
    told = s.clauses(
        s.t(
            f"at {time}, {s.listed(task.name for task in some)}, with {total(crews[time])}",
            f"时刻{time}有{s.listed(task.name for task in some)}，{total(crews[time])}人",
        )
        for time, some in running.items()
    )
    s.say(f"Under way are: {told}.", f"{told}。")
    s.decide(
        "«Every start has been checked|I have all the totals», "
        "so «nothing more needs drawing|only a comparison is left».",
        "«每个开始时刻都查过了|各时刻的人数都有了»，«不必再画|比较一下即可»。",
    )
    peak = max(map(sum, crews.values()))
    s.say(f"The largest is {peak}.", f"最多是{peak}人。")
    return peak
