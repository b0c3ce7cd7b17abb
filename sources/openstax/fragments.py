"""Makes one formula of maths that a book sets partly as prose, and mends hyphens set as minus."""

import re

from sources.textbook.atoms import finish
from sources.textbook.piece import CLOSE, MATHS, OPEN
from sources.textbook.symbols import FUNCTIONS

_UNIT = r"(?:[kcmnμ]?m|k?g|s|sec|min|h|hr|ft|in|yd|mi|lb|rad|rev|[kmnpM]?[NJWCVAFHT]|m?L|Hz|k?eV)"
_NUMBER = r"\d+(?:,\d{3})*(?:\.\d+)?"
_SCRIPTED_UNIT = re.compile(
    rf"(?<![\w/\\.,${CLOSE}])(?:(?P<amount>−?{_NUMBER}) )?(?P<unit>{_UNIT}(?:/{_UNIT})*)"
    rf"{OPEN}(?P<power>\^\{{?-?\d\}}?){CLOSE}(?P<per>/{_UNIT}\b(?!{OPEN}))?"
)
_SCRIPT = f"{OPEN}[_^](?!\\{{\\[)[^{CLOSE}]*{CLOSE}"
_GROUP = rf"[(\[](?:[A-Za-z]++|{_SCRIPT}|\((?:[A-Za-z]++|{_SCRIPT})++\))++[)\]](?={_SCRIPT})"
# A word or a chemical formula whose scripts are set as prose. A script in `[1]` marks a footnote.
_SCRIPTED_WORD = re.compile(
    rf"(?<![\w\\{CLOSE}])(?:{_SCRIPT}(?=[A-Z])|\d*+)(?:(?:in|ft)\.(?={_SCRIPT})|[A-Za-z]++|{_GROUP})"
    rf"(?:{_SCRIPT}|[A-Z][A-Za-z]*+|{_GROUP})*+|{OPEN}[^{CLOSE}]*{CLOSE}"
)
_LETTERS = re.compile(rf"{OPEN}([^{CLOSE}]*){CLOSE}|([A-Za-z]+\.?)")
_SQUARE_UNITS = re.compile(rf"{CLOSE} {OPEN}(?=\\text\{{(?:units?|in\.|ft\.)\}}\^)")
_BARE_SCRIPT = re.compile(f"{OPEN}[_^]")
_SIGN = re.compile(rf"−(?<![^ (]−){OPEN}(?![_^])")
_OPERATORS = {"−": "-", "–": "-", "×": r"\times", "·": r"\cdot", "÷": r"\div"}
_OPERATORS |= {"≤": r"\le", "≥": r"\ge", "≠": r"\ne", "≈": r"\approx", "±": r"\pm", "~": r"\sim"}
_OPERATOR = r"(?: ?[=<>+−×·÷≤≥≠≈±] ?| [–~] |/)"
_FORMULA = f"{OPEN}[^{CLOSE}]*{CLOSE}"
_OPERAND = rf"[(−–]*(?:{_FORMULA}|{_NUMBER}(?![\w/:°]|[.,]\d))(?:\)|\(?{_FORMULA}|\(\d+\))*"
# The second branch steps over a whole formula, so that no run starts inside one.
_RUN = re.compile(rf"(?<![\w.,/$)^{CLOSE}-])({_OPERAND}(?:{_OPERATOR}{_OPERAND})+)|{_FORMULA}")
_BESIDE_OPERATOR = re.compile(rf"{CLOSE}(?:\(\d+)?\)*{_OPERATOR}")
_AFTER_OPERATOR = re.compile(rf"{OPEN}(?:(?<=[=<>+−×≤≥] .)|(?<=[=−].))")
_CALL = re.compile(rf"(?<={OPEN}[fgh]{CLOSE}) \((?={OPEN}[a-z]{CLOSE}\) =)")
_ARGUMENT = rf"(?:{_FORMULA}|[−–]?{_NUMBER})"
_APPLIED = re.compile(rf"{CLOSE}(\({_ARGUMENT}(?:(?:, | ?\| ?| AND | OR ){_ARGUMENT})*\))")
_CONCENTRATION = re.compile(rf"\[{OPEN}(\\text\{{[A-Z][^{CLOSE}]*){CLOSE}\](?!{OPEN})")
_SPACED = re.compile(rf"(?<=[\d)#]){_OPERATOR}")
_HYPHENATED = re.compile(
    rf"(\+?[\d.]+(?: \\times 10\^\S+)?) - (?=(?:\\mu|\\text\{{[kM]\}})?(?:\\Omega"
    rf"|\\text\{{{_UNIT}\}})$)"
    r"|(\\text\{(?:[Bb]ase|[Cc]arbon|[Nn]itrogen|[Uu]ranium)\}) - (?=\d+$)"
)


def with_hyphen(latex: str) -> str:
    """`4.0-μF` before `capacitor`, and `carbon-14`, subtract nothing."""
    match = _HYPHENATED.match(latex)
    if not match:
        return latex
    joined = rf"{match[1] or match[2]}\text{{-}}{latex[match.end() :]}"
    return joined.replace(r"}\text{-", "-").replace(r"-}\text{", "-")


def joined(text: str) -> str:
    if _BARE_SCRIPT.search(text):
        text = _SCRIPTED_WORD.sub(_scripted_word, _SCRIPTED_UNIT.sub(_unit, text))
        text = _CONCENTRATION.sub(rf"{OPEN}[\1]{CLOSE}", text)
        text = _SQUARE_UNITS.sub(r"\\,", text.replace(CLOSE + OPEN, " "))
    if f"Δ{OPEN}" in text:
        text = text.replace(f"Δ{OPEN}", rf"{OPEN}\Delta ")
    if " (" + OPEN in text:
        text = _CALL.sub("(", text)
    if f"{CLOSE}(" in text:
        text = _APPLIED.sub(_arguments, text).replace(CLOSE + OPEN, " ")
    if f"{CLOSE}°" in text:
        text = re.sub(rf"(?<=[A-Za-z]){CLOSE}°(?![A-Z{OPEN}])", rf"^\\circ{CLOSE}", text)
    if _BESIDE_OPERATOR.search(text) or _AFTER_OPERATOR.search(text):
        text = _RUN.sub(_one_formula, text)
    return _SIGN.sub(f"{OPEN}-", text) if "−" in text else text


def _unit(match: re.Match[str]) -> str:
    amount = match["amount"].replace("−", "-") + r"\," if match["amount"] else ""
    unit = rf"\text{{{match['unit']}}}{match['power']}"
    unit += rf"\text{{{match['per']}}}" if match["per"] else ""
    return OPEN + amount + unit.replace(r"\text{μ", r"\mu\text{") + CLOSE


def _arguments(match: re.Match[str]) -> str:
    latex = re.sub(f"[{OPEN}{CLOSE}]", "", re.sub("[−–]", "-", match[1]))
    return re.sub(" (?:AND|OR) ", r"\\text{\g<0>}", latex) + CLOSE


def _scripted_word(match: re.Match[str]) -> str:
    word = match[0]
    if OPEN not in word or MATHS.fullmatch(word):
        return word
    latex = _LETTERS.sub(lambda part: part[1] or _upright(part[2]), word)
    return OPEN + ("{}" if word[0] == OPEN else "") + latex + CLOSE


def _upright(letters: str) -> str:
    if letters in FUNCTIONS:
        return finish(FUNCTIONS[letters])
    return letters if len(letters) == 1 and letters.islower() else rf"\text{{{letters}}}"


def _one_formula(match: re.Match[str]) -> str:
    run = match[1]
    if not run or OPEN not in run or r"\begin" in run:
        return match[0]
    prose, before, after = MATHS.sub("#", run), "", ""
    # A bracket without a partner belongs to the sentence.
    if prose.count("(") > prose.count(")") and prose[0] == "(":
        before, prose = "(", prose[1:]
    elif prose.count(")") > prose.count("(") and prose[-1] == ")":
        after, prose = ")", prose[:-1]
    if prose.count("(") != prose.count(")"):
        return match[0]
    prose = _SPACED.sub(lambda sign: f" {sign[0].strip()} ", prose).replace(" / ", "/")
    latex = "".join(_OPERATORS.get(character, character) for character in prose)
    inner = iter(MATHS.findall(run))
    return before + OPEN + re.sub("#", lambda _: next(inner), latex) + CLOSE + after
