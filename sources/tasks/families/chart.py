"""A chart without printed values: rule a line across it, highlight what passes, and read."""

from operator import eq
from typing import NamedTuple

from sources.tasks.script import Pair, Script, Solved, mark, total

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
_TOPICS: tuple[tuple[Pair, tuple[Pair, ...]], ...] = (
    (("sales", "销量"), (("Tea", "茶"), ("Coffee", "咖啡"), ("Juice", "果汁"))),
    (("visitors", "参观人数"), (("Museum", "博物馆"), ("Zoo", "动物园"), ("Gallery", "美术馆"))),
    (("orders", "订单数"), (("North", "北区"), ("South", "南区"), ("West", "西区"))),
    (("loans", "借阅量"), (("Fiction", "小说"), ("History", "历史"), ("Science", "科普"))),
    (("repairs", "维修量"), (("Phones", "手机"), ("Laptops", "电脑"), ("Tablets", "平板"))),
    (("bookings", "预订量"), (("Tennis", "网球"), ("Squash", "壁球"), ("Swimming", "游泳"))),
)


class _Chart(NamedTuple):
    periods: list[str]
    series: list[str]
    colours: list[str]
    values: list[list[int]]
    unit: int
    has_bars: bool

    def top(self, series: int, period: int) -> complex:
        shift = (series - (len(self.series) - 1) / 2) * self.width * self.has_bars
        return complex(period + 1 + shift, self.values[series][period])

    @property
    def width(self) -> float:
        return 0.76 / len(self.series)


def make(s: Script) -> Solved:
    rng, length, kinds = s.rng, s.by_level(s.rng.randint(8, 12), 12, 11, 12, 12), 2 + (s.level > 3)
    unit = rng.choice((1, 2, 5, 10, 20, 50))
    wanted = rng.randint(*s.by_level((2, 5), (2, 9), (2, 7), (4, 5), (4, 5)))
    while True:
        values = [
            [unit * value for value in rng.choices(range(2, 20), k=length)] for _ in range(kinds)
        ]
        marked = sorted(rng.sample(range(length), 1 + (s.level > 2)), key=values[0].__getitem__)
        low, high = [*(values[0][each] for each in marked), 99 * unit][:2]
        passing = [k for k, value in enumerate(values[1]) if low < value < high]
        # A grid line at that height would make the drawn one needless.
        if (
            len(passing) == wanted
            and not {low, high} & set(values[1])
            and (s.level == 1 or all(values[0][k] // unit % 2 for k in marked))
        ):
            break
    # For the same reason, the bars that are read end clear of every line.
    clear = [value for value in range(3 * unit, 20 * unit, 2 * unit) if value not in (low, high)]
    for series_read in values[::2] if s.level > 3 else ():
        for k, value in zip(passing, rng.sample(clear, wanted), strict=True):
            series_read[k] = series_read[k] if series_read is values[0] and k in marked else value
    (measure, series), year = rng.choice(_TOPICS), rng.randint(1995, 2012)
    is_monthly = rng.random() < 0.5
    periods = [
        s.t(_MONTHS[k], f"{k + 1}月") if is_monthly else s.t(f"{year + k}", f"{year + k}年")
        for k in range(length)
    ]
    called = [s.t(*each) for each in rng.sample(series, kinds)]
    # On a line chart, one point could hide another.
    has_bars = kinds > 2 or rng.random() < 0.5 or any(map(eq, *values[:2]))
    chart = _Chart(
        periods,
        called,
        rng.sample(("blue", "orange", "green", "purple"), kinds),
        values,
        unit,
        has_bars,
    )
    what, period = s.t(*measure), s.t("month", "月份") if is_monthly else s.t("year", "年份")
    a, b, c = (*called, "")[:3]
    first, last = periods[marked[0]], periods[marked[-1]]
    s.ask(
        f"«The chart shows|This chart gives|Here is a chart of» {what} by {period}.",
        f"«下图是|图中给出了»各{period}的{what}。",
    )
    above = s.t(
        f"{b} was «higher than|above» the {first} figure for {a}",
        f"{b}的{what}«高于|超过»{a}在{first}的{what}",
    )
    between = s.t(
        f"{b} lay between the {first} and {last} figures for {a}",
        f"{b}的{what}介于{a}在{first}和{last}的两个数值之间",
    )
    s.ask(
        *s.by_level(
            (f"What «was|is» the figure for {a} in {first}?", f"{a}在{first}的{what}是多少？"),
            (
                f"Count the {period}s in which {above}. How many are there?",
                f"有多少个{period}，{above}？",
            ),
            (
                f"Count the {period}s in which {between}. How many are there?",
                f"有多少个{period}，{between}？",
            ),
            (
                f"Take the {period}s in which {between}. What is the total for {c} over those "
                f"{period}s?",
                f"找出{between}的{period}。{c}在这些{period}的{what}合计是多少？",
            ),
            (
                f"Take the {period}s in which {between}. Among them, "
                f"what is the widest gap between {a} and {c}?",
                f"找出{between}的{period}。其中{a}与{c}最多相差多少？",
            ),
        )
    )
    _show(s, chart, what)
    item = s.t("bar", "柱") if chart.has_bars else s.t("point", "点")
    s.say(
        f"In the legend, {a} is {s.colour(chart.colours[0])}"
        + (f" and {b} is {s.colour(chart.colours[1])}." if s.level > 1 else "."),
        f"按图例，{a}是{s.colour(chart.colours[0])}"
        + (f"，{b}是{s.colour(chart.colours[1])}。" if s.level > 1 else "。"),
    )
    state = {"values": values, "marked": marked, "level": s.level}
    if s.level == 1:
        s.decide(
            f"«Only one {item} matters|It is a single value», "
            "and «the grid is enough to read it|there is nothing to compare it with», "
            "so I need not mark the chart.",
            "«只涉及一个数据|只要读一个值»，«对着网格线就能读出|不用和别的比较»，"
            "不必在图上做记号。",
        )
        where = (
            s.t("right to a grid line", "正好在网格线上")
            if low // unit % 2 == 0
            else s.t(
                f"halfway between {low - unit} and {low + unit}",
                f"在{low - unit}和{low + unit}的正中间",
            )
        )
        s.say(
            f"Its {first} {item} comes {where}, at {low}.", f"它在{first}的高度{where}，是{low}。"
        )
        return Solved(state, str(low))
    picture = _rule(s, chart, marked, passing, item)
    if s.level < 4:
        s.say(f"That is {len(passing)} {period}s.", f"一共{len(passing)}个。")
        return Solved(state, str(len(passing)))
    return Solved(state, str(_read(s, chart, passing, picture)))


def _show(s: Script, chart: _Chart, what: str) -> None:
    length, top = len(chart.periods), 20 * chart.unit
    marks = [
        mark(
            "axes",
            0.4 + 0j,
            complex(length + 0.6, top),
            0,
            2 * chart.unit,
            62 * length,
            400,
            text=f"; {what}",
        ),
        mark(
            "row",
            complex(1, -0.7 * chart.unit),
            complex(length, -0.7 * chart.unit),
            "small",
            text="; ".join(chart.periods),
        ),
    ]
    for index, (name, colour) in enumerate(zip(chart.series, chart.colours, strict=True)):
        tops = [chart.top(index, period) for period in range(length)]
        if chart.has_bars:
            marks += [
                mark(
                    "box",
                    complex(each.real - chart.width / 2),
                    each + chart.width / 2,
                    colour,
                    "solid thin",
                )
                for each in tops
            ]
        else:
            marks += [mark("line", *tops, colour), mark("dot", *tops, colour)]
        marks.append(
            mark("dot", complex(3 + 2.4 * index, top * 1.06), colour, "bold right", text=name)
        )
    told = " ".join(
        s.t(
            f"{name} ({colour}): {s.series(values)}.",
            f"{name}（{s.colour(colour)}）：{s.series(values)}。",
        )
        for name, colour, values in zip(chart.series, chart.colours, chart.values, strict=True)
    )
    span = chart.periods[0], chart.periods[-1]
    s.show(
        marks,
        f"A {'grouped bar' if chart.has_bars else 'line'} chart from {span[0]} to {span[1]}, "
        f"with a grid line every {2 * chart.unit} and no printed values. The heights, "
        f"from the left, are these. {told}",
        f"一张{'分组柱状' if chart.has_bars else '折线'}图，从{span[0]}到{span[1]}，"
        f"每隔{2 * chart.unit}有一条网格线，没有标数值。从左到右的高度如下。{told}",
    )


def _rule(s: Script, chart: _Chart, marked: list[int], passing: list[int], item: str) -> int:
    (a, b, *_), end = chart.series, len(chart.periods) + 0.6
    levels, when = (
        [chart.values[0][each] for each in marked],
        s.listed(chart.periods[each] for each in marked),
    )
    lines = s.t("a line", "一条横线") if len(marked) == 1 else s.t("two lines", "两条横线")
    s.decide(
        "«Heights far apart on the chart are hard to compare by eye|It is easy to misjudge a "
        f"{item} at the far side of the chart|I have {len(chart.periods)} {item}s to compare», "
        f"so I'll «rule|draw» {lines} across, level with {a} in {when}.",
        f"«隔得远的高度凭眼睛不好比|要比较的有{len(chart.periods)}处，"
        f"容易看走眼|逐个估读容易出错»，«按{a}在{when}的高度画{lines}|"
        f"过{a}在{when}的高度作{lines}»。",
    )
    picture = s.draw(
        [mark("line", complex(0.4, level), complex(end, level), "red dashed") for level in levels],
        "‹The chart with a dashed red line across it at "
        f"{' and another at '.join(map(str, levels))}, level with {a} in {when}.|In {when}, "
        f"{a} stands at {s.listed(levels)}. {b} runs {s.series(chart.values[1])}.›",
        f"‹图上加了红色水平虚线，高度为{s.listed(levels)}，与{a}在{when}的高度齐平。"
        f"|{a}在{when}是{s.listed(levels)}。{b}依次是{s.series(chart.values[1])}。›",
        on=1,
    )
    found, colour = s.listed(chart.periods[each] for each in passing), s.colour(chart.colours[1])
    if len(marked) == 1:
        s.say(
            f"‹The {colour} {item}s «are above the line|clear the line»|It is higher› in {found}.",
            f"‹{colour}«高出虚线|在虚线上方»|更高›的有{found}。",
        )
    else:
        s.say(
            f"‹The {colour} {'bars end' if chart.has_bars else 'points lie'} between the lines|It "
            f"lies between them› in {found}.",
            f"‹{colour}{'柱顶' if chart.has_bars else '数据点'}落在两线之间|"
            f"介于两者之间›的有{found}。",
        )
    return picture


def _read(s: Script, chart: _Chart, passing: list[int], picture: int) -> int:
    wanted = [2] if s.level == 4 else [0, 2]
    whose = s.listed(chart.series[each] for each in wanted)
    colours = s.listed(s.colour(chart.colours[each]) for each in wanted)
    s.decide(
        f"Now I need {whose} in just those {len(passing)} places. "
        "«So as not to misread their heights|To read the right ones, and read them exactly», "
        "I'll «ring|circle» «them|those bars» and run a line from each to the scale.",
        f"接下来只看这{len(passing)}处的{whose}。«为了不读错高度|为了不和旁边的弄混»，"
        "把它们«圈出来|圈上»，并向纵轴引线。",
    )
    tops = [chart.top(series, each) for series in wanted for each in passing]
    when = s.listed(chart.periods[each] for each in passing)
    s.draw(
        [
            mark("circle", *tops, 0.15),
            *(mark("line", complex(0.4, top.imag), top, "thin") for top in tops),
        ],
        f"‹Black rings are added round the tops of the {colours} bars of {when}, "
        "each with a thin line to the vertical axis.|›",
        f"‹在{when}的{colours}柱顶上加了黑色圆圈，各有一条细线连到纵轴。|›",
        on=picture,
    )
    read = [[chart.values[series][each] for each in passing] for series in wanted]
    if s.level < 5:
        s.say(
            f"‹Against the scale, the rings are at|There, {whose} stands at› {s.listed(read[0])}.",
            f"‹对照纵轴，圈出的高度|{whose}在这几处›依次是{s.listed(read[0])}。",
        )
    else:
        pairs = s.clauses(
            s.t(f"{x} and {y} in {chart.periods[k]}", f"{chart.periods[k]}是{x}和{y}")
            for k, x, y in zip(passing, *read, strict=True)
        )
        s.say(f"‹From the rings, |›{whose} are {pairs}.", f"‹按圈出的位置读，|›{whose}在{pairs}。")
    s.decide(
        "«The values are all read|I have the numbers now», and «the rest is arithmetic|nothing "
        "more needs marking».",
        "«数值都读出来了|需要的数已经有了»，«剩下的只是计算|不用再做记号»。",
    )
    if s.level < 5:
        s.say(f"The total is {total(read[0])}.", f"合计{total(read[0])}。")
        return sum(read[0])
    gaps: list[int] = [abs(x - y) for x, y in zip(*read, strict=True)]
    s.say(
        f"The gaps are {s.listed(gaps)}, so the widest is {max(gaps)}.",
        f"差距依次是{s.listed(gaps)}，最大的是{max(gaps)}。",
    )
    return max(gaps)
