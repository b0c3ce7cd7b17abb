"""A network of resistors, redrawn each time that its innermost pairs are combined."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from random import Random

from sources.tasks.script import Script, Solved, mark


@dataclass(frozen=True)
class _Part:
    ohms: int
    name: str = ""
    halves: tuple["_Part", ...] = ()
    is_parallel: bool = False

    @property
    def leaves(self) -> list["_Part"]:
        return [leaf for half in self.halves for leaf in half.leaves] or [self]

    @property
    def size(self) -> complex:
        if not self.halves:
            return 1 + 1j
        a, b = (half.size for half in self.halves)
        if self.is_parallel:
            return complex(max(a.real, b.real) + 0.4, a.imag + b.imag)
        return complex(a.real + b.real, max(a.imag, b.imag))


def make(s: Script) -> Solved:
    size = s.by_level(s.rng.randint(2, 3), 6, 7, 9, 12)
    while not (
        whole := _network(
            s.rng,
            s.rng.randint(2, 40 if s.level == 1 else 24),
            size,
            s.rng.random() < 0.5,
            count(1),
        )
    ) or not _is_fit(whole):
        pass
    amps = s.rng.choice((0, 0, 0, 1, 2, 3, 4))
    volts = whole.ohms * amps or s.rng.choice((6, 9, 12, 24))
    if amps:
        s.ask(
            "«What current does the battery supply in this circuit?|"
            "Find the current through the battery.» «The battery and the wires are ideal.|"
            "Neglect the resistance of the battery and the wires.»",
            "«求图中电路的总电流|如图，求通过电源的电流»。«电源内阻和导线电阻不计。"
            "|电源和导线都是理想的。»",
        )
    else:
        s.ask(
            "«Find the equivalent resistance that the battery sees.|"
            "What is the total resistance of this network, between the battery's terminals?»",
            "«求图中电源两端的等效电阻。|如图，整个电阻网络的总电阻是多少？»",
        )
    s.show(
        _drawn(whole, volts, []),
        f"A {volts} V battery across a network of {size} resistors. "
        f"With + for series and ∥ for parallel, they are wired as {_told(whole)}.",
        f"{volts} V的电源接在{size}个电阻组成的网络两端。用+表示串联、∥表示并联，接法是："
        f"{_told(whole)}。",
    )
    state, names = (
        {"network": _nested(whole), "volts": volts * bool(amps)},
        (f"R{each}" for each in "abcdefghijk"),
    )
    if s.level > 1:
        s.say(
            "«I'll work from the inside out.|The innermost pairs can be combined first.»",
            "«从最里层开始化简。|先合并最里面的电阻。»",
        )
    else:
        s.say(f"There are just {size} resistors.", f"电路里只有{size}个电阻。")
        s.decide(
            "«Their connections are plain as drawn|I can see at once how they are joined», "
            "so «there is no need to redraw the circuit|I can combine them directly».",
            "«连接关系一目了然|串并联关系从原图就看得清»，«不必重画电路|直接合并就行»。",
        )
    is_drawn, is_ending, merged = False, s.level == 1, list[_Part]()
    while whole.halves:
        whole = _reduced(s, whole, names, merged, is_drawn)
        left, is_drawn = len(whole.leaves), False
        if left > 3 and merged[1:]:
            merged = [each for each in merged if each in whole.leaves]
            new, is_drawn = s.listed(each.name for each in merged), True
            s.decide(
                f"«To see what {new} {'are' if merged[1:] else 'is'} now joined to|With {left} "
                "resistors still left, and so as not to mistake series for parallel», "
                "I'll redraw the circuit.",
                f"«为了看清{new}现在和谁相连|还剩{left}个电阻，为免把串并联看错»，"
                "«重画电路|把化简后的电路画出来»。",
            )
            s.draw(
                _drawn(whole, volts, merged),
                f"‹The circuit redrawn, with {new} in red:|With + for series and ∥ for parallel, "
                f"that leaves› {_told(whole)}.",
                f"‹重画的电路，{new}为红色：|用+表示串联、∥表示并联，现在是›{_told(whole)}。",
            )
            merged = []
        elif left in (2, 3) and not is_ending:
            is_ending = True
            s.decide(
                f"«Only {left} resistors are left|It is down to {left} resistors», "
                "so «I need not redraw|another drawing would add nothing».",
                f"«只剩{left}个电阻|要合并的只有{left}个电阻了»，«不用再画|不必重画了»。",
            )
    if amps:
        s.say(
            f"The current is {volts} / {whole.ohms} = {amps} A.",
            f"电流为{volts} / {whole.ohms} = {amps} A。",
        )
    return Solved(state, f"{amps} A" if amps else f"{whole.ohms} Ω")


def _network(
    rng: Random, ohms: int, size: int, is_parallel: bool, numbers: Iterator[int]
) -> _Part | None:
    """Split from the top, so that every step gives whole ohms."""
    if size == 1:
        return _Part(ohms, f"R{next(numbers)}")
    if is_parallel:
        splits = [
            (ohms + d, ohms + ohms**2 // d)
            for d in range(1, 2 * ohms + 1)
            if ohms**2 % d == 0 and ohms**2 // d <= 4 * ohms
        ]
    else:
        splits = [(part, ohms - part) for part in range(1, ohms)]
    if not splits or ohms > 90:
        return None
    first = rng.choice((1, size - 1, rng.randint(1, size - 1)))
    a, b = (
        _network(rng, each, part, not is_parallel, numbers)
        for each, part in zip(rng.choice(splits), (first, size - first), strict=True)
    )
    return _Part(ohms, "", (a, b), is_parallel) if a and b else None


def _is_fit(whole: _Part) -> bool:
    """Narrow enough to read, and with enough left after its first steps to be worth redrawing."""
    size, pairs = len(whole.leaves), _pairs(whole)
    return whole.size.real <= 7 and (size < 4 or size - (pairs if pairs > 1 else 2) > 3)


def _pairs(part: _Part) -> int:
    return 1 if len(part.leaves) == 2 else sum(map(_pairs, part.halves))


def _nested(part: _Part) -> object:
    return (
        ["parallel" if part.is_parallel else "series", *map(_nested, part.halves)]
        if part.halves
        else part.ohms
    )


def _told(part: _Part) -> str:
    if not part.halves:
        return f"{part.name} {part.ohms} Ω"
    a, b = (f"({_told(half)})" if half.halves else _told(half) for half in part.halves)
    return f"{a} {'∥' if part.is_parallel else '+'} {b}"


def _reduced(
    s: Script, part: _Part, names: Iterator[str], merged: list[_Part], is_drawn: bool
) -> _Part:
    if not part.halves:
        return part
    a, b = part.halves
    if a.halves or b.halves:
        return replace(
            part, halves=tuple(_reduced(s, half, names, merged, is_drawn) for half in part.halves)
        )
    now = s.t("«Now|In the new circuit,» ", "«现在|新电路中»") * (is_drawn and not merged)
    merged.append(new := _Part(part.ohms, next(names)))
    if part.is_parallel:
        value = f"{new.name} = {a.ohms} × {b.ohms} / ({a.ohms} + {b.ohms}) = {new.ohms} Ω"
        s.say(
            f"{now}{a.name} and {b.name} «join the same two points|are in parallel», "
            f"«so together they make|giving» {value}.",
            f"{now}{a.name}和{b.name}«接在同样两点之间，是并联|并联»，«合成|等效为»{value}。",
        )
    else:
        value = f"{new.name} = {a.ohms} + {b.ohms} = {new.ohms} Ω"
        s.say(
            f"{now}{a.name} and {b.name} «follow each other with no branch between|are in series»"
            f", «so together they make|giving» {value}.",
            f"{now}{a.name}和{b.name}«首尾相接，中间没有分支|串联»，«合成|等效为»{value}。",
        )
    return new


def _drawn(whole: _Part, volts: int, new: list[_Part]) -> list[str]:
    width, floor = whole.size.real, (whole.size.imag + 0.1) * 1j

    def wired(part: _Part, start: complex, length: float) -> Iterator[str]:
        if not part.halves:
            yield mark(
                "resistor",
                start,
                start + length,
                "red" * (part in new),
                "small",
                text=f"{part.name} = {part.ohms} Ω",
            )
            return
        a, b = part.halves
        if part.is_parallel:
            left, right, drop = start + 0.2, start + length - 0.2, a.size.imag * 1j
            yield from (
                mark("line", start, left, left + drop),
                mark("line", start + length, right, right + drop),
                mark("dot", left, right),
            )
            yield from (*wired(a, left, length - 0.4), *wired(b, left + drop, length - 0.4))
        else:
            share = length * a.size.real / part.size.real
            yield from (*wired(a, start, share), *wired(b, start + share, length - share))

    return [
        mark(
            "view",
            -0.25 - 0.75j,
            width + 0.25 + floor + 0.8j,
            round((width + 0.5) * 112),
            round((floor.imag + 1.55) * 62),
        ),
        *wired(whole, 0j, width),
        mark("line", 0j, floor),
        mark("line", width + 0j, width + floor),
        mark("battery", width + floor, floor, text=f"{volts} V"),
    ]
