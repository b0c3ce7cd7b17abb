"""Overlapping groups in a Venn diagram, and draws from a changing bag in a tree."""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import combinations

from sources.tasks.script import Pair, Script, Solved, mark, total

_SURVEYS: tuple[tuple[Pair, Pair, tuple[Pair, ...]], ...] = (
    (
        ("students", "学生"),
        ("play", "喜欢"),
        (("football", "足球"), ("chess", "象棋"), ("tennis", "网球")),
    ),
    (
        ("guests", "客人"),
        ("speak", "会说"),
        (("French", "法语"), ("German", "德语"), ("Spanish", "西班牙语")),
    ),
    (
        ("programmers", "程序员"),
        ("use", "使用"),
        (("Python", "Python"), ("Java", "Java"), ("Rust", "Rust")),
    ),
    (
        ("customers", "顾客"),
        ("buy", "购买"),
        (("bread", "面包"), ("milk", "牛奶"), ("eggs", "鸡蛋")),
    ),
    (
        ("pupils", "同学"),
        ("study", "选修"),
        (("art", "美术"), ("music", "音乐"), ("drama", "戏剧")),
    ),
)
_PAIRS = tuple(combinations(range(3), 2))
_Draws = tuple[int, ...]


def make(s: Script) -> Solved:
    kind: Callable[[Script], Solved] = s.by_level(
        _two_groups, _tree, _venn, s.rng.choice((_venn, _tree)), _tree
    )
    return kind(s)


def _survey(s: Script) -> tuple[str, str, list[str]]:
    people, verb, things = s.rng.choice(_SURVEYS)
    return s.t(*people), s.t(*verb), [s.t(*each) for each in s.rng.sample(things, 3)]


def _two_groups(s: Script) -> Solved:
    who, do, (a, b, c) = _survey(s)
    sizes, both, none = (
        [s.rng.randint(12, 40) for _ in range(3)],
        s.rng.randint(2, 11),
        s.rng.randint(2, 25),
    )
    other, union = s.rng.randint(2, 6), sizes[0] + sizes[1] - both
    everyone = max(union, sizes[2]) + none + sizes[2] // 2
    s.ask(
        f"«In a survey of|Among» {everyone} {who}, {sizes[0]} {do} {a}, "
        f"{sizes[1]} {do} {b} and {sizes[2]} {do} {c}. Also, {both} {do} both {a} and {b}, "
        f"and {other} {do} both {b} and {c}. How many {do} neither {a} nor {b}?",
        f"«调查了|共有»{everyone}名{who}，其中{sizes[0]}人{do}{a}，{sizes[1]}人{do}{b}，"
        f"{sizes[2]}人{do}{c}。同时{do}{a}和{b}的有{both}人，同时{do}{b}和{c}的有{other}人。"
        f"既不{do}{a}也不{do}{b}的有多少人？",
    )
    s.say(
        f"The question does not involve {c}, so I can leave it out.", f"问题与{c}无关，可以不管它。"
    )
    s.decide(
        "«Two groups have just one overlap, and it is given|With only two groups there is a "
        "single overlap to take off», so «a Venn diagram is not needed|I can do without a "
        "diagram».",
        "«两个集合只有一处重叠，而且已知|只涉及两类，减去一次重叠就行»，"
        "«不必画韦恩图|用不着画图»。",
    )
    first, second = (
        f"{sizes[0]} + {sizes[1]} − {both} = {union}",
        f"{everyone} − {union} = {everyone - union}",
    )
    s.say(
        f"{first} {do} at least one of the two, which leaves {second}.",
        f"至少{do}其中一种的有{first}人，剩下{second}人。",
    )
    return Solved(
        {"kind": "two", "everyone": everyone, "sizes": sizes[:2], "both": both},
        str(everyone - union),
    )


def _venn(s: Script) -> Solved:
    who, do, things = _survey(s)
    (a, b, c), rng = things, s.rng
    centre, lenses, only = (
        rng.randint(2, 9),
        [rng.randint(1, 12) for _ in _PAIRS],
        [rng.randint(2, 25) for _ in things],
    )
    touching = [
        [lens for lens, pair in zip(lenses, _PAIRS, strict=True) if k in pair] + [centre]
        for k in range(3)
    ]
    sizes = [alone + sum(shared) for alone, shared in zip(only, touching, strict=True)]
    everyone, asked = (
        sum(only) + sum(lenses) + centre + rng.randint(2, 20),
        rng.choice(("one", "without")),
    )
    overlaps = s.series(
        s.t(
            f"{lens + centre} {do} {things[i]} and {things[j]}",
            f"{do}{things[i]}和{things[j]}的有{lens + centre}人",
        )
        for lens, (i, j) in zip(lenses, _PAIRS, strict=True)
    )
    s.ask(
        f"«In a survey of|Among» {everyone} {who}, {sizes[0]} {do} {a}, "
        f"{sizes[1]} {do} {b} and {sizes[2]} {do} {c}. Also, {overlaps}. "
        f"These counts include the {centre} who {do} all three.",
        f"«调查了|共有»{everyone}名{who}，其中{sizes[0]}人{do}{a}，{sizes[1]}人{do}{b}，"
        f"{sizes[2]}人{do}{c}。同时{overlaps}。这些人数都包含三种都{do}的{centre}人。",
    )
    if asked == "one":
        s.ask(f"How many {do} exactly one of the three?", f"恰好只{do}其中一种的有多少人？")
    else:
        s.ask(f"How many {do} {a} or {b}, but not {c}?", f"{do}{a}或{b}，但不{do}{c}的有多少人？")
    s.say(
        "«The counts overlap, so I need the separate regions.|"
        "The same people are counted several times over.» Taking those in all three from each "
        "pair's count leaves those in just that pair.",
        "«这些人数互相重叠，得拆成互不相交的部分。|同一个人会被重复计入。"
        f"»从同时{do}两种的人数里减去三种都{do}的，就是只{do}这两种的。",
    )
    s.decide(
        "«Three groups make seven regions, too many to keep in mind, "
        "so|To see which overlaps belong to which group,» I'll fill in a Venn diagram from the "
        "middle.",
        "«三个集合分出七块，心里不好记|为了看清每个圈里有哪几块重叠»，画韦恩图，从中间往外填。",
    )
    marks = ["view -3.3,3 3.3,-3.1 520", "box -3.2,2.9 3.2,-3 thin"]
    for name, size, place, label, colour in zip(
        things,
        sizes,
        (-0.95 + 0.6j, 0.95 + 0.6j, -0.9j),
        (-2 + 2.55j, 2 + 2.55j, 2.2 - 2.5j),
        ("red", "blue", "green"),
        strict=True,
    ):
        marks += [
            mark("circle", place, 1.7, colour, "tint"),
            mark("text", label, text=f"{name} ({size})"),
        ]
    sums = [f"{lens + centre}−{centre}={lens}" for lens in lenses]
    marks += [
        mark("text", place, "small", text=each)
        for place, each in zip((1.2j, -1.05 - 0.55j, 1.05 - 0.55j), sums, strict=True)
    ]
    told = s.clauses(
        s.t(f"{things[i]} and {things[j]} only, {each}", f"只{do}{things[i]}和{things[j]}：{each}")
        for each, (i, j) in zip(sums, _PAIRS, strict=True)
    )
    s.draw(
        [*marks, mark("text", 0.1j, text=centre)],
        "‹Three overlapping circles, labelled with the groups and their totals. "
        f"The centre holds {centre}, and the outer parts are empty. |›The overlaps: {told}.",
        f"‹三个相交的圆，标着各项的名称和总人数。正中是{centre}，外侧三块还空着。"
        f"|›两两重叠的部分：{told}。",
    )
    for k in range(3 if asked == "one" else 2):
        rest = f"{sizes[k]} − {sum(touching[k])} = {only[k]}"
        s.say(
            f"‹«Inside|In» the {things[k]} circle|For {things[k]},› the overlaps come to "
            f"{total(touching[k])}, «leaving|which leaves» {rest} for {things[k]} alone.",
            f"‹在|对于›{things[k]}‹的圈里|›，重叠部分共{total(touching[k])}人，"
            f"只{do}这一种的有{rest}人。",
        )
    parts = only if asked == "one" else [only[0], lenses[0], only[1]]
    s.decide(
        "«I have every region that I need|The regions asked for are all known», "
        "so «I can add them without drawing again|only a sum is left».",
        "«需要的几块都求出来了|所问的各块都已知道»，«相加即可，不必再画|只剩求和»。",
    )
    if asked == "one":
        s.say(f"Exactly one: {total(parts)}.", f"恰好{do}一种的共{total(parts)}人。")
    else:
        s.say(
            f"Outside {c} lie {a} alone, the overlap of just {a} and {b}, and {b} alone: "
            f"{total(parts)}.",
            f"在{c}之外的是只{do}{a}、只{do}{a}和{b}、只{do}{b}这三块，共{total(parts)}人。",
        )
    return Solved(
        {"kind": asked, "sizes": sizes, "pairs": [lens + centre for lens in lenses], "all": centre},
        str(sum(parts)),
    )


def _branches(bag: list[int], changes: list[int], drawn: _Draws) -> list[tuple[int, int]]:
    """Each colour's count and the total, after those draws."""
    now = [
        number + change * drawn.count(k)
        for k, (number, change) in enumerate(zip(bag, changes, strict=True))
    ]
    return [(each, sum(now)) for each in now]


def _paths(colours: int, depth: int, start: _Draws = ()) -> Iterator[_Draws]:
    """Every node of the tree, each before those under it."""
    yield start
    for k in range(colours if len(start) < depth else 0):
        yield from _paths(colours, depth, (*start, k))


def _tree(s: Script) -> Solved:
    rng, (kinds, depth) = s.rng, (3, 2) if s.level == 2 else (2, 3)
    colours = rng.sample(("red", "blue", "green", "yellow", "white"), kinds)
    called = [s.colour(each) for each in colours]
    letters = [each[0].upper() for each in called]
    while True:
        bag = [rng.randint(depth, 9) for _ in colours]
        changes = rng.choices((-1, -1, -1, 0, 1, 2), k=kinds)
        sizes = [
            math.prod(_branches(bag, changes, path[:k])[0][1] for k in range(depth))
            for path in _paths(kinds, depth - 1)
            if len(path) == depth - 1
        ]
        # Otherwise the fractions grow past what anyone would add by hand.
        if any(changes) and math.lcm(*sizes) <= 6000:
            break
    thing = s.t(
        *rng.choice((("ball", "球"), ("marble", "弹珠"), ("counter", "筹码"), ("bead", "珠子")))
    )
    rules = {
        -1: ("is kept out", "就不放回"),
        0: ("is put back", "就原样放回"),
        1: ("is put back with one more of its colour", "就放回并再加1个同色的"),
        2: ("is put back with two more of its colour", "就放回并再加2个同色的"),
    }
    held = s.listed(
        s.t(f"{number} {colour}", f"{number}个{colour}")
        for number, colour in zip(bag, called, strict=True)
    )
    told = s.clauses(
        s.t(f"a {colour} one {rules[change][0]}", f"摸到{colour}的{rules[change][1]}")
        for colour, change in zip(called, changes, strict=True)
    )
    if len(set(changes)) == 1:
        told = s.t(f"the {thing} {rules[changes[0]][0]}", f"摸出后{rules[changes[0]][1][1:]}")
    s.ask(
        f"A «bag|box|jar» holds {held} {thing}s. {('Two', 'Three')[depth - 2]} are drawn at "
        f"random, one after another. After each draw, {told}.",
        f"«袋子|盒子|罐子»里有{held}{thing}。每次随机摸一个，共摸{depth}次。{told}。",
    )
    events: dict[str, tuple[Pair, Callable[[_Draws], bool]]] = {
        "one": (
            (f"exactly one of them is {called[0]}", f"恰有一次摸到{called[0]}"),
            lambda path: path.count(0) == 1,
        ),
        "last": (
            (f"the last one is {called[0]}", f"最后一次摸到{called[0]}"),
            lambda path: path[-1] == 0,
        ),
        "ends": (
            ("the first and the last have the same colour", "第一次与最后一次颜色相同"),
            lambda path: path[0] == path[-1],
        ),
    }
    # The last draw's chance alone often follows from symmetry, with no tree.
    event = rng.choice([each for each in events if each != "last" or s.level == 5])
    (en, zh), test = events[event]
    if s.level == 5:
        s.ask(
            f"Given that {en}, what is the probability that the second is {called[1]}?",
            f"已知{zh}，求第二次摸到{called[1]}的概率。",
        )
    else:
        s.ask(f"What is the «probability|chance» that {en}?", f"求{zh}的概率。")
    s.say(
        "«The chances at each draw depend on what came before.|"
        "What is left to draw from changes with each result.»",
        "«每次的概率都取决于前面摸到了什么。|每摸一次，里面的情况都可能变化。»",
    )
    s.decide(
        "«Each history needs its own fractions|There are too many cases to keep apart in my head»"
        ", so I'll «draw the tree|lay them out as a tree».",
        "«每种情形都有自己的一组概率|情况太多，心里分不清»，«画出树状图|用树状图列出来»。",
    )
    nodes = list(_paths(kinds, depth))
    odds = {
        path: "{}/{}".format(*_branches(bag, changes, path[:-1])[path[-1]]) for path in nodes[1:]
    }

    def written(path: _Draws) -> str:
        below = " ".join(written((*path, k)) for k in range(kinds) if len(path) < depth)
        return (f"{letters[path[-1]]}={odds[path]}" if path else "•") + f"[{below}]" * bool(below)

    def word(path: _Draws) -> str:
        return "".join(letters[k] for k in path)

    forks = s.clauses(
        (
            s.t(f"after {word(path)}, ", f"{word(path)}之后：")
            if path
            else s.t("at first, ", "第一次：")
        )
        + s.series(f"{letters[k]} {odds[*path, k]}" for k in range(kinds))
        for path in sorted(nodes, key=len)
        if len(path) < depth
    )
    s.draw(
        [mark("tree", 92, 100, text=written(()))],
        f"‹A tree of {depth} levels, with each colour shown by its initial. "
        f"|›The branch probabilities: {forks}.",
        f"‹一棵{depth}层的树状图。|›各分支的概率如下。{forks}。",
    )
    chance = {
        path: math.prod(Fraction(odds[path[: k + 1]]) for k in range(depth))
        for path in nodes
        if len(path) == depth and test(path)
    }
    products = s.clauses(
        f"{word(path)}{s.t(', ', '：')}{' × '.join(odds[path[: k + 1]] for k in range(depth))} = "
        f"{value}"
        for path, value in chance.items()
    )
    answer = whole = Fraction(sum(chance.values()))
    common = math.lcm(*(each.denominator for each in chance.values()))
    added = f"({' + '.join(str(each * common) for each in chance.values())})/{common} = {whole}"
    s.say(
        f"«I multiply along each path on which|These are the paths on which» {en}: {products}. "
        f"Together they make {added}.",
        f"找出{zh}的各条路径，沿路相乘。{products}。相加得{added}。",
    )
    if s.level == 5:
        kept = [path for path in chance if path[1] == 1]
        part = Fraction(sum(chance[path] for path in kept))
        answer = part / whole
        s.decide(
            "«The paths that I need are among these|The rest is a ratio of paths that I already "
            "have», so there is nothing more to draw.",
            "«要用的路径都在其中|剩下的只是已有路径的概率之比»，不必再画。",
        )
        s.say(
            f"The second is {called[1]} in {s.listed(map(word, kept))}, which make {part}. "
            f"So the probability is ({part}) ÷ ({whole}) = {answer}.",
            f"其中第二次是{called[1]}的有{s.listed(map(word, kept))}，合计{part}。"
            f"所求概率为({part}) ÷ ({whole}) = {answer}。",
        )
    return Solved(
        {
            "kind": "tree",
            "bag": bag,
            "changes": changes,
            "depth": depth,
            "event": event,
            "is_given": s.level == 5,
        },
        str(answer),
        {"rule": "numbers", "within": 0.0005},
    )
