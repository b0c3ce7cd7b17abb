"""siunitx's numbers and units, as LaTeX that needs no package."""

import re
from collections.abc import Callable

from sources.arxiv.latex.lexer import spell
from sources.arxiv.latex.stream import Stream


def _table(pairs: str) -> dict[str, str]:
    return {name: sign or name for name, _, sign in (each.partition("=") for each in pairs.split())}


PREFIXES = _table(
    r"""yocto=y zepto=z atto=a femto=f pico=p nano=n micro=\mu milli=m centi=c deci=d deca=da
    hecto=h kilo=k mega=M giga=G tera=T peta=P exa=E zetta=Z yotta=Y kibi=Ki mebi=Mi gibi=Gi
    tebi=Ti pebi=Pi"""
)
UNITS = _table(
    r"""meter=m metre=m second=s minute=min hour=h gram=g kilogram=kg watt=W volt=V ampere=A
    farad=F joule=J hertz=Hz kelvin=K newton=N pascal=Pa tesla=T ohm=\Omega byte=B bit decibel=dB
    electronvolt=eV lux=lx percent=\% celsius={}^\circ{C} degreeCelsius={}^\circ{C} mole=mol
    candela=cd becquerel=Bq coulomb=C henry=H katal=kat lumen=lm radian=rad siemens=S sievert=Sv
    steradian=sr weber=Wb hectare=ha litre=L liter=L tonne=t dalton=Da neper=Np mmHg
    astronomicalunit=au atomicmassunit=u angstrom=\text{Å} parsec=pc"""
)
_SIGNS = _table(
    r"""gray=Gy day=d bar bel=B barn=b knot=kn degree={}^\circ arcminute={}' arcsecond={}''
    amu=u dBm dB clight=c"""
)
"""Outside a unit, these names may mean something else. So may the abbreviations."""
_ABBREVIATIONS = {
    prefix + unit: (r"\mu " if prefix == "u" else prefix) + UNITS.get(unit, unit)
    for prefixes, units in (
        ("afpnumcdkMGT", "m s g"),
        ("fpnumhkMGT", "mol A l L Hz N Pa ohm V W J eV F H C T K B Wh"),
    )
    for prefix in ("", *prefixes)
    for unit in units.split()
}
_KNOWN = UNITS | _SIGNS | _ABBREVIATIONS
_BEFORE, _AFTER = {"\\square": "2", "\\cubic": "3"}, {"\\squared": "2", "\\cubed": "3"}
_NUMBER = re.compile(r"([\d.)]?) ?(?<![\\a-zA-Z])[eEdD]\+?(-?\d+)")
_SHORTHANDS = {"+-": r"\pm", "-+": r"\mp", "<=": r"\le", ">=": r"\ge", "<<": r"\ll", ">>": r"\gg"}


def number(given: str) -> str:
    """`1.4e-21` would read as Euler's number in a formula, and `2x3` as a variable."""
    for shorthand, sign in _SHORTHANDS.items():
        given = given.replace(shorthand, sign)
    given = re.sub(r"(?<=\d) ?x ?(?=\d)", r"\\times", given)
    if "\\pm" in given:  # The exponent is that of both.
        given = re.sub(r"^([^eE]*\\pm[^eE]*?) ?(?=[eE][-+]?\d)", r"(\1)", given)
    return _NUMBER.sub(lambda e: e[1] + "\\times" * bool(e[1]) + f"10^{{{e[2]}}}", given)


def angle(given: str) -> str:
    parts = zip(given.split(";"), (r"^\circ", "'", "''"), strict=False)
    return "".join(
        f"{{{number(part)}}}{sign}" if place else number(part) + sign
        for place, (part, sign) in enumerate(parts)
        if part.strip()
    )


def listed(items: list[str]) -> str:
    *others, last = items
    return r",\ ".join(others) + r"\text{ and }" * bool(others) + last


def unit(stream: Stream, expands: Callable[[str, Stream], bool]) -> str:
    """`expands` puts the meaning of a paper's own macro in its place, if it is one."""
    above: list[str] = []
    below: list[str] = []
    side, prefix, power = above, "", ""
    last, is_literal = above, False
    while stream.stack:
        token = stream.stack.pop()
        name = token[1:] if token[0] == "\\" else ""
        if token == "\\per":
            side = below
        elif name in PREFIXES:
            prefix = PREFIXES[name] + " " * (name == "micro")
        elif token in (*_BEFORE, "\\raiseto"):
            power = _BEFORE.get(token) or spell(stream.argument())
        elif token in (*_AFTER, "\\tothe", "\\of") and last:
            given = _AFTER.get(token) or spell(stream.argument())
            last[-1] += _script("_" if token == "\\of" else "^", given)
        elif name in _KNOWN or not (name and expands(token, stream)):
            sign = prefix + _KNOWN.get(name, _literal(token)) + (power and _script("^", power))
            if side is last and last and (is_literal or name not in _KNOWN):
                last[-1] += sign
            elif sign:
                (last := side).append(sign)
            if sign:
                side, prefix, power, is_literal = above, "", "", name not in _KNOWN
    if prefix:
        above.append(prefix)
    if not above:
        return r"\,".join(map(_inverse, below))
    over = r"\,".join(below)
    return r"\,".join(above) + (f"/({over})" if below[1:] else over and f"/{over}")


def upright(unit: str) -> str:
    """A degree's sign stays with its number."""
    letters = re.sub(r"^\{\}\^\\circ(?:\{(C)\})?", lambda match: match[1] or "", unit)
    return r"{}^\circ" * (letters != unit) + (letters and rf"\mathrm{{{letters}}}")


def _inverse(unit: str) -> str:
    base, _, power = unit.partition("^")
    return f"{base}^{{-{power.strip('{}') or 1}}}" if base != "{}" else f"{{{unit}}}^{{-1}}"


def _literal(token: str) -> str:
    if token[0] == "\\":
        return token + " " * token[-1].isalpha()
    return re.sub(r"~|(?<=[A-Za-z\d])\.(?=[A-Za-z])|^\.", r"\\,", token.strip())


def _script(sign: str, text: str) -> str:
    return sign + (text if len(text) == 1 else f"{{{text}}}")
