"""Converts a sample of books' formulas beside two peers, and checks each result with KaTeX.

KaTeX turns the LaTeX back into MathML. Both trees are reduced to their printed characters, each
with its place (numerator, exponent, under a root...), and the two must agree.
"""

import json
import os
import random
import re
import subprocess
import tempfile
import time
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import cycle

import pypandoc
from lxml import etree
from lxml.etree import _Element as Element
from mathml_to_latex.converter import MathMLToLaTeX  # type: ignore[import-untyped]

from bench.common import SAMPLES, books
from sources.openstax.mathml import MathError, is_display, to_latex

FORMULAS = 20_000
RENDER = """
const katex = require("katex");
console.warn = () => {};
for (const [latex, displayMode] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  let warned = false, mathml = null;
  const strict = () => { warned = true; return "ignore"; };
  try { mathml = katex.renderToString(latex, {output: "mathml", displayMode, strict}); } catch {}
  console.log(JSON.stringify([mathml, warned]));
}
"""
# What each child of an element stands for. A limit counts the same under a sign or beside it.
PLACES = {
    "mfrac": ("n", "d"),
    "mroot": ("r", "i"),
    "msub": ("", "_"),
    "munder": ("", "_"),
    "msup": ("", "^"),
    "mover": ("", "^"),
    "msubsup": ("", "_", "^"),
    "munderover": ("", "_", "^"),
}
# Characters that print alike, each group under its first member. Written apart from the
# converter's own table, so that a mistake there shows here.
ALIKE = """-−–—‒\x96 ⋅·∙• *∗ |∣│ ‖∥ǁ ⟨〈 ⟩〉 /⁄ ∼~˜ →⟶ Δ∆ ΘƟ ħℏ ∠∡⦜ °º∘◦ ′’' ‘` ⏟︸⎵ ⏞︷
    oο AΑ BΒ EΕ ZΖ HΗ IΙ KΚ MΜ NΝ OΟ PΡ TΤ XΧ"""
FOLD = {ord(other): group[0] for group in ALIKE.split() for other in group[1:]}
# One character in the source, but a construct in LaTeX.
BUILT = {"≟": [("=", ""), ("?", "^")], "²": [("2", "^")], "³": [("3", "^")]} | {
    c: list(zip(unicodedata.normalize("NFKD", c).split("⁄"), "nd", strict=True)) for c in "¼½¾⅓⅔"
}
RULES = "-_¯‾ˉ"


def printed(element: Element, place: str = "") -> Iterator[tuple[str, str]]:
    """Each visible character, with its place. Rules and blanks are lines, not characters."""
    name = str(element.tag).rpartition("}")[2]
    if not isinstance(element.tag, str) or name in ("annotation", "annotation-xml", "mphantom"):
        return
    yield from characters(element.text or "", place)
    places = PLACES.get(name, ())
    if name == "mfenced":
        for bracket in (element.get("open", "("), element.get("close", ")")):
            yield from characters({"||": "‖", "<": "⟨", ">": "⟩"}.get(bracket, bracket), place)
    if name == "mtable" and "solid" in element.get("columnlines", ""):
        yield "|", place
    if name == "mmultiscripts":
        split = next(
            (i for i, c in enumerate(element) if "mprescripts" in str(c.tag)), len(element)
        )
        sides = [zip(part, cycle("_^")) for part in (element[split + 1 :], element[1:split])]
        for child, where in (*sides[0], (element[0], ""), *sides[1]):
            yield from printed(child, place + where)
        return
    for index, child in enumerate(element):
        here = "r" if name == "msqrt" else places[index] if index < len(places) else ""
        found = list(printed(child, place + here))
        is_mark = index and name in ("mover", "munder")
        if not (is_mark and all(character in RULES for character, _ in found)):
            yield from found
        yield from characters(child.tail or "", place)


def characters(content: str, place: str) -> Iterator[tuple[str, str]]:
    for written in content.replace("——", "").replace("\u20d7", "→").translate(FOLD):
        if written in BUILT:
            yield from ((character, place + where) for character, where in BUILT[written])
            continue
        for character in unicodedata.normalize("NFKD", written).translate(FOLD):
            if character in "°′":  # These look raised wherever they are put.
                yield character, ""
            elif unicodedata.category(character)[0] not in "CMZ" and character != "_":
                yield character, place


def digits_by_place(found: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """The digits in reading order within each place."""
    return sorted((pair for pair in found if pair[0].isdigit()), key=lambda pair: pair[1])


def render(formulas: list[str], folder: str) -> dict[str, tuple[str | None, bool]]:
    """For each distinct formula, KaTeX's MathML if it parses, and whether strict mode warns."""
    distinct = list(dict.fromkeys(formulas))
    request = json.dumps([(latex, is_display(latex)) for latex in distinct]).encode()
    reply = subprocess.check_output(["node", "-e", RENDER], input=request, cwd=folder)
    return {
        latex: tuple(json.loads(line))
        for latex, line in zip(distinct, reply.splitlines(), strict=True)
    }


def read_formulas() -> list[str]:
    folder = books() or SAMPLES
    return [
        # The peer knows no namespace prefixes.
        re.sub(
            r' xmlns(:\w+)?="[^"]*"|(?<=[</])m:',
            "",
            etree.tostring(math, encoding="unicode", with_tail=False),
        )
        for module in sorted(folder.rglob("index.cnxml"))
        for math in etree.parse(module).iter("{*}math")
    ]


def ours(mathml: str) -> str:
    return to_latex(etree.fromstring(mathml))


def convert(
    converter: Callable[[str], str], formulas: list[str], errors: type[Exception]
) -> tuple[list[str], float]:
    """The LaTeX and the CPU seconds. A refused formula gets LaTeX that cannot parse."""
    results = []
    start = time.process_time()
    for mathml in formulas:
        try:
            results.append(converter(mathml))
        except errors:
            results.append("{")
    return results, time.process_time() - start


def with_pandoc(formulas: list[str]) -> tuple[list[str], float]:
    """In one process, as the paragraphs of one page."""
    page = "".join(f"<div>{each}</div>" for each in formulas)
    start = sum(os.times()[2:4])
    tree = pypandoc.convert_text(page, "json", "html", ["--quiet"], verify_format=False)
    seconds = sum(os.times()[2:4]) - start
    results = []
    for division in json.loads(tree)["blocks"]:
        inlines = (inline for block in division["c"][1] for inline in block["c"])
        results.append(next((each["c"][1] for each in inlines if each["t"] == "Math"), "{"))
    return results, seconds


def compare(formulas: list[str], results: list[str], folder: str) -> dict[str, float]:
    rendered = render(results, folder)
    counts: Counter[str] = Counter()
    for (mathml, latex), times in Counter(zip(formulas, results, strict=True)).items():
        again, warned = rendered[latex]
        if again is None:
            continue
        source = list(printed(etree.fromstring(mathml)))
        result = list(printed(etree.fromstring(again)))
        lost = Counter(c for c, _ in source) - Counter(c for c, _ in result)
        moved = not lost and Counter(source) - Counter(result)
        digits = [digits_by_place(side) for side in (source, result)]
        counts.update(
            parsed=times,
            strict_warnings=times * warned,
            lost_a_character=times * bool(lost),
            moved_a_character=times * bool(moved),
            reordered_digits=times * (digits[0] != digits[1]),
        )
    return {"formulas": len(formulas), **counts}


def main() -> None:
    formulas = read_formulas()
    sample = random.Random(0).sample(formulas, min(FORMULAS, len(formulas)))
    converted = {
        "ours": convert(ours, sample, MathError),
        "mathml_to_latex": convert(MathMLToLaTeX().convert, sample, Exception),
        "pandoc": with_pandoc(sample),
    }
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "install", "--silent", "--prefix", folder, "katex"], check=True)
        results = {
            name: compare(sample, latex, folder) | {"cpu_seconds": round(seconds, 2)}
            for name, (latex, seconds) in converted.items()
        }
    own, *peers = (seconds for _, seconds in converted.values())
    print(json.dumps(results | {"ratio": round(min(peers) / own, 2)}))


if __name__ == "__main__":
    main()
