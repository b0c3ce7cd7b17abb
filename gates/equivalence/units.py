"""Units of measure. Pint only ever sees a name from the lists here, never an answer's text."""

import re
from collections import Counter
from functools import cache, lru_cache
from typing import Any, NamedTuple

from schemas.formula import Unreadable

_PREFIXED = "m g s A K N J W V C F H T Ω Hz Pa eV Wb L mol cal Bq Gy Ci rad Wh"
_SYMBOLS = "in ft yd mi lb oz gal qt pt min h hr yr atm psi hp mph rpm u ly Btu torr mmHg dB"
_PREFIXED_NAMES = """meter metre gram second liter litre newton joule watt volt ampere amp ohm
coulomb farad henry tesla hertz pascal kelvin calorie mole radian"""
_NAMES = """inch foot yard mile pound ounce ton gallon quart pint cup tablespoon teaspoon minute
hour day week month year degree revolution atmosphere percent acre"""
# Units of our own, which convert to nothing in pint.
_OWN = {"dollar": ("dollar", 1), "cent": ("dollar", 0.01), "unit": ("unit", 1), "dB": ("dB", 1)}
# Pint takes these for grays.
_OWN |= {"Sv": ("Sv", 1), "mSv": ("Sv", 1e-3), "rem": ("Sv", 1e-2), "mrem": ("Sv", 1e-5)}
SPELLINGS: dict[str, str] = (
    {prefix + unit: prefix + unit for unit in _PREFIXED.split() for prefix in [*"pnμmckMGT", ""]}
    | {symbol: symbol for symbol in _SYMBOLS.split()}
    | {
        prefix + name + plural: prefix + name
        for name in _PREFIXED_NAMES.split()
        for prefix in ("", "nano", "micro", "milli", "centi", "kilo", "mega")
        for plural in ("", "s")
    }
    | {name + plural: name for name in (*_NAMES.split(), *_OWN) for plural in ("", "s")}
    | {"feet": "foot", "inches": "inch", "lbs": "lb", "sec": "s", "hrs": "h", "mins": "min"}
    | {"°": "degree", "deg": "degree", "%": "percent", "rev": "revolution", "y": "yr", "ml": "mL"}
    | {"°C": "degC", "°F": "degF", "¢": "cent", "fm": "fm", "yds": "yd", "mpg": "mpg"}
)
_CHINESE = """千米:km 公里:km 米:m 厘米:cm 毫米:mm 千克:kg 公斤:kg 克:g 毫克:mg 秒:s 毫秒:ms
分钟:min 小时:h 天:days 升:L 毫升:mL 牛顿:N 牛:N 焦耳:J 焦:J 瓦特:W 瓦:W 千瓦:kW 伏特:V 伏:V
安培:A 欧姆:Ω 帕:Pa 赫兹:Hz 摄氏度:°C 度:° 弧度:rad"""
_IN_CHINESE = dict(pair.split(":") for pair in _CHINESE.split())
_CHINESE_NAME = "|".join(sorted(_IN_CHINESE, key=len, reverse=True))
_CHINESE_UNIT = re.compile(
    rf"(?<=[\d}})π]) ?(平方|立方)?({_CHINESE_NAME})(?:[/每]({_CHINESE_NAME}))?"
)
_NAME = "|".join(sorted(SPELLINGS, key=len, reverse=True))
_FACTOR = re.compile(
    rf"(?:(sq|square|cu|cubic)\.? )?({_NAME})(?![A-Za-z_'])"
    r"(?: ?\^(?:\{(-?\d)\}|\((-?\d)\)|(-?\d))| (squared|cubed))?"
)
_POWERS = {"sq": 2, "square": 2, "squared": 2, "cu": 3, "cubic": 3, "cubed": 3}
_ONE = re.sub(r"\((?!\?)", "(?:", _FACTOR.pattern.replace(r"\(", r"\x28"))
_PRODUCT = rf"{_ONE}(?:(?: ?[*-] ?| )(?!in\b){_ONE})*"
_RUN = rf"{_PRODUCT}(?:\.?(?: ?/ ?| per )(?:{_PRODUCT}|\( ?{_PRODUCT} ?\)))*"
# "5 in the box", "5 sec x" and "x^2 y" hold no unit.
_NOT_UNITS = r"(?<![a-z]\^\d )(?<![a-z]\^\d)(?!in [A-Za-z]|sec ?[(^ａ-ｚθ]|sec [a-z]\b)"
SPACED = re.compile(
    rf"(?<=[\d)}}\]⟩πｉｊｋ])(?: |(?=[°%¢]|[A-Za-zμ][A-Za-z]|[μkM]?Ω)){_NOT_UNITS}({_RUN})"
)
"""A unit after a value. A single letter must stand apart from it, or it is a variable."""
ATTACHED = re.compile(rf"(?<=[\d)}}\]⟩π]) ?{_NOT_UNITS}({_RUN})")
NAMED = re.compile(rf"(?<![A-Za-z'])(?!in\b)({_RUN})")


class Unit(NamedTuple):
    scale: float = 1
    dimension: frozenset[tuple[str, float]] = frozenset()
    zero: float = 0
    """Where a temperature scale starts, in kelvin."""


NONE = Unit()


def respell(text: str) -> str:
    """Gives Chinese units their symbols, and joins the temperature scales into one word each."""
    text = _CHINESE_UNIT.sub(_symbol, text)
    scale = r" ?(?:°|degrees?) ?(?:({0}){1}|({0}))(?![A-Za-zａ-ｚ])"
    text = re.sub(scale.format("[CＣ]", "elsius"), "°C", text)
    return re.sub(scale.format("[FＦ]", "ahrenheit"), "°F", text)


def _symbol(match: re.Match[str]) -> str:
    power = {"平方": "^2", "立方": "^3"}.get(match[1], "")
    return f" {_IN_CHINESE[match[2]]}{power}" + (f"/{_IN_CHINESE[match[3]]}" if match[3] else "")


@lru_cache(maxsize=1024)
def unit(written: str) -> Unit:
    """Everything after a slash divides, as in `J/kg K`."""
    if written in ("°C", "°F"):
        single = _single(SPELLINGS[written])
        return single._replace(zero=273.15 if written == "°C" else 459.67 * 5 / 9)
    scale = 1.0
    dimension: Counter[str] = Counter()
    for index, group in enumerate(re.split(r"/| per ", written)):
        for before, name, *after in _FACTOR.findall(group):
            stated = before or "".join(after) or "1"
            power = (_POWERS.get(stated) or int(stated)) * (-1 if index else 1)
            single = _single(SPELLINGS[name])
            scale *= single.scale**power
            dimension.update({base: int(count * power) for base, count in single.dimension})
    if not 1e-60 < scale < 1e60:
        raise Unreadable("unit out of range")
    return Unit(float(f"{scale:.14g}"), frozenset(item for item in dimension.items() if item[1]))


def of_rate(written: str) -> list[Unit]:
    """The two units of a rate such as `km/h`."""
    halves = re.split(r"/| per ", written.replace("mph", "mi/h"))
    return [unit(half) for half in halves] if len(halves) == 2 else []


@cache
def _single(name: str) -> Unit:
    if name == "mpg":
        return unit("mi/gal")
    if name in _OWN:
        base, scale = _OWN[name]
        return Unit(scale, frozenset({(base, 1)}))
    scale, root = _registry().get_root_units(name, check_nonmult=False)
    bases = dict(_registry().Quantity(1, root).unit_items())
    # Pint's root is the gram, while numbers written without units are in SI.
    return Unit(float(scale) / 1000 ** bases.get("gram", 0), frozenset(bases.items()))


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()
