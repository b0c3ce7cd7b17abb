"""How many calls a recursive function makes. Its tree is drawn with repeats left unopened."""

from typing import NamedTuple

from sources.tasks.script import Script, Solved, mark

_Rule = tuple[str, int]


class _Call(NamedTuple):
    n: int
    below: tuple["_Call", ...] = ()
    is_repeat: bool = False

    def walk(self) -> list["_Call"]:
        """Each call after those that it makes."""
        return [*(each for call in self.below for each in call.walk()), self]

    def written(self) -> str:
        inner = " ".join(each.written() for each in self.below)
        return f"{self.n}{'*' * self.is_repeat}" + f"[{inner}]" * bool(inner)


def _called(n: int, rules: list[_Rule], base: int, seen: set[int], is_cached: bool) -> _Call:
    if n in seen and (is_cached or n > base):
        return _Call(n, is_repeat=True)
    seen.add(n)
    below = (n - k if sign == "-" else n // k for sign, k in rules if n > base)
    return _Call(n, tuple(_called(each, rules, base, seen, is_cached) for each in below))


def make(s: Script) -> Solved:
    rng, (least, most) = s.rng, s.by_level((1, 1), (4, 5), (6, 7), (8, 9), (10, 12))
    is_cached = rng.random() < 0.5
    while True:
        base = rng.randint(1, 12)
        rules = [
            ("-", rng.randint(1, 7)),
            rng.choice((("//", 2), ("//", 2), ("//", 3), ("-", rng.randint(1, 7)))),
        ]
        rng.shuffle(rules)
        root = _called(base + rng.randint(1, 5 * most), rules, base, set(), is_cached)
        calls = root.walk()
        opened, repeats = (
            [each for each in calls if each.below],
            [each.n for each in calls if each.is_repeat],
        )
        is_sound = (
            rules[0] != rules[1]
            and min(each.n for each in calls) >= 0
            and least <= len(opened) <= most
        )
        if is_sound and (s.level == 1 or sum(each > base for each in repeats) >= s.level // 2):
            break
    f = rng.choice(("f", "g", "ways", "cost", "count", "solve"))
    first, second = (f"{f}(n {sign} {k})" for sign, k in rules)
    body = rng.choice(
        (
            f"{first} + {second}",
            f"max({first}, {second}) + 1",
            f"{first} + 2 * {second}",
            f"n + min({first}, {second})",
        )
    )
    s.ask(
        "«Consider this Python function.|Here is a recursive function in Python.»",
        "«看下面的Python函数。|下面是一个Python递归函数。»",
    )
    s.code(
        "```python\n"
        + "@functools.cache\n" * is_cached
        + (
            f"def {f}(n):\n    if n <= {base}:\n        return {rng.choice(('1', 'n'))}\n"
            f"    return {body}\n```"
        )
    )
    if is_cached:
        s.ask(
            f"The cache starts empty. While `{f}({root.n})` is evaluated, "
            "how many calls are answered from the cache?",
            f"缓存起初为空。计算`{f}({root.n})`的过程中，有多少次调用直接命中缓存？",
        )
    else:
        s.ask(
            f"How many times is `{f}` called when `{f}({root.n})` is evaluated, "
            "counting that first call?",
            f"计算`{f}({root.n})`时，`{f}`一共被调用多少次（含最初这一次）？",
        )
    a, b = (each.n for each in root.below)
    s.say(
        f"{f}({root.n}) calls {f}({a}) and then {f}({b}), and the recursion stops at {base} or "
        "below.",
        f"{f}({root.n})先调用{f}({a})，再调用{f}({b})；参数不超过{base}时递归停止。",
    )
    if s.level == 1:
        s.decide(
            "«Both of those are base cases already|Neither of them calls anything further», "
            "so «there is no tree worth drawing|I can count without a tree».",
            "«这两个都已经是基本情形|它们都不再往下调用»，«不值得画调用树|不画树也数得清»。",
        )
    else:
        _draw(s, root, f, is_cached)
    sizes: dict[int, int] = {}
    if not is_cached:
        sums = []
        for call in opened:
            left, right = (sizes.get(each.n, 1) for each in call.below)
            sizes[call.n] = 1 + left + right
            sums.append(
                s.t(f"{f}({call.n}) takes ", f"{f}({call.n})：")
                + f"1 + {left} + {right} = {sizes[call.n]}"
                + s.t(" calls", "次") * (call is root)
            )
        if s.level > 1:
            s.say(
                "A base case is one call, and ‹an orange node|a repeat› costs as much as the "
                "opened one with its number. «From the bottom up|Working upwards», "
                "counting each call itself and its two branches:",
                "基本情形算1次，‹橙色结点|重复的调用›与已展开的同参数结点次数相同。自下而上，"
                "每个结点是自身1次加上两个分支。",
            )
        s.say(f"{s.clauses(sums)}.", f"{s.clauses(sums)}。")
    elif s.level == 1:
        s.say(
            *(
                (
                    "The second has the same argument as the first, so it is the one hit.",
                    "第二次的参数与第一次相同，命中1次。",
                )
                if repeats
                else (
                    "The three arguments all differ, so nothing is found in the cache.",
                    "三次调用的参数各不相同，没有命中。",
                )
            )
        )
    else:
        s.say(
            f"The hits are ‹the orange leaves|the repeats›: {s.listed(repeats)}. "
            f"That makes {len(repeats)}.",
            f"命中缓存的就是‹橙色的叶子|这些重复的调用›：{s.listed(repeats)}，共{len(repeats)}次。",
        )
    state = {"n": root.n, "base": base, "rules": rules, "is_cached": is_cached}
    return Solved(state, str(len(repeats) if is_cached else sizes[root.n]))


def _draw(s: Script, root: _Call, f: str, is_cached: bool) -> None:
    if is_cached:
        s.say(
            "A call is a hit if the same argument, even a base case, has been finished before.",
            "只要同一个参数先前算完过（基本情形也算），这次调用就命中缓存。",
        )
        s.decide(
            "«That depends on the order of the calls|I have to know what has been seen by the "
            "time of each call», so I'll draw the call tree, left branch first, "
            "and colour the repeats.",
            "«这取决于调用的先后|得知道每次调用时哪些已经算过»，按先左后右画出调用树，"
            "把重复的涂上颜色。",
        )
    else:
        s.say(
            "The same arguments will come up again, and cost the same each time.",
            "同样的参数会反复出现，每次引起的调用数都一样。",
        )
        s.decide(
            "«To see which arguments occur and where they repeat|Since I cannot tell which "
            "arguments will occur», I'll draw the call tree, opening each argument only once.",
            "«为了看清会出现哪些参数、在哪里重复|会出现哪些参数，光想不容易理清»，画出调用树，"
            "每个参数只展开一次。",
        )

    def told(call: _Call) -> list[str]:
        below = (
            s.listed(
                f"{each.n}{s.t(' (‹orange|repeat›)', '（‹橙色|重复›）') * each.is_repeat}"
                for each in call.below
            )
            if call.below
            else ""
        )
        return (
            [f"{call.n} → {below}", *(line for each in call.below for line in told(each))]
            if below
            else []
        )

    lines = s.clauses(told(root))
    s.draw(
        [mark("tree", 54, 58, text=root.written())],
        f"‹A tree of the arguments of {f}, with repeats as orange leaves. "
        f"|›Each call and the two that it makes: {lines}.",
        f"‹{f}的调用树，结点上是参数，重复的画成橙色叶子。|›各次调用及其两个子调用：{lines}。",
    )
