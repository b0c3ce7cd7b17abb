"""Strips a table's summary of its talk about the page, which is wordier than any alt text."""

import re
from collections.abc import Callable

_FORMULA = (
    r"(?=[\d(¾½-]|[A-Za-z]\b(?<!\ba)|a (?:plus|minus|equals|times)|negative|\w+-"
    r"(?:half|third|\w+th))"
)
_THING = r"(?:equation|inequality|expression|formula|polynomial|sentence|question|answer|phrase)"
_COLOUR = r"(?:red|blue|bold)"
# Cue, pattern and replacement. Each sees what the ones before it left; the cue spares the search.
_RULES: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("", r"(?<=\d)\.(?=[A-Z][a-z])", ". "),
    ("½", "½", "1/2"),
    ("¾", "¾", "3/4"),
    ("negative", r"(?<=[(,] )negative (?=[\d.]+\))|(?<=\()negative (?=[\d.]+,)", "-"),
    ("The text: ", "The text: ", ""),
    ("may be", " may be equal to ", " might equal "),
    ("followed by", r"[Tt]he original equation,? followed by ", ""),
    ("figure", r"^Th(?:is|e) figure (?:begins|starts) with (?:the \w+:? (?!root))?", ""),
    (" as ", r"^The (?:equation|expression) as ", ""),
    (" we have Step", r"(?<=[a-z]) Then we have (?=Step)", ". "),
    ("tep", r"^(?:(?:Then|Finally|Next),? we have|It starts with|Under is) (?=Step \d)", ""),
    (
        "tep",
        r"^(Step \d) (?:says|reads|states)(?: to|[,:])? “?(.)",
        lambda m: f"{m[1]}. {m[2].upper()}",
    ),
    ("tep", r"^This step also says to (.)", lambda m: m[1].upper()),
    ("bold", r"”? in bold", ""),
    ("question mark", r" equals,? with a question mark (?:over|above) it,?", " might equal"),
    (
        "question mark",
        r"(?: equals | = )([^=.:]*?),? with a question mark (?:shown )?(?:over"
        r"|above) the equals? sign",
        r" might equal \1",
    ),
    ("check", r",? (?:with|followed by) a check ?mark(?: (?:next to|beside|after) it)?", ""),
    ("to the right", r",?”? and to the right of this \w+ is ", ": "),
    (
        " in ",
        rf",? with (?:(?! with )[^,.:]){{1,45}} (?:written|shown|highlighted) in {_COLOUR}",
        "",
    ),
    (
        " in ",
        rf"(?:^|(?<=\. ))(?:(?!equal)[^.=]){{1,60}} (?:emphasized|written"
        rf"|highlighted) in {_COLOUR}(?: on both sides)?\. ?",
        "",
    ),
    ("highlighted", r", with [^,.]* highlighted with a bracket", ""),
    ("arenthes", r", with ((?:negative )?[\d.]+) in parentheses(?=\.|$)", ""),
    (" red", r"\ba red (?=minus|plus)", ""),
    (
        "",
        r"^(?:Below|Under|Underneath|Beneath)(?: th(?:is|at))?(?:,| is| it is|, it asks,)?"
        r" (?:an equation: )?" + f"(?:{_FORMULA}|(?=“[^”]*\\?”))",
        "",
    ),
    (
        "",
        r"^The (?:top|table|(?:top|first|next|second|last) (?:line|row)) (?:is|shows|gives"
        r"|has) (?:the e(?:quation|xpression) )?" + _FORMULA,
        "",
    ),
    (" and ", r"[,.]? and (?:has|shows) " + _FORMULA, ": "),
    (" is ", r"^It is (?=\w is equal)", ""),
    # A description of the formula that follows it says nothing more than the formula.
    (
        ": ",
        rf"(?:^|(?<=[.:] ))[Tt]he (?:same |original |math )?{_THING}\b[^:.]*: (?=“|{_FORMULA})",
        "",
    ),
    (
        "he ",
        rf"(?:^|(?<=[.:] ))[Tt]he (?:same |original |given |math )?{_THING},? (?=“|{_FORMULA})",
        "",
    ),
    ("riginal", r"(?<=[.:]) [Tt]he original equation\.$", ""),
    (
        ": ",
        r": (?:the (?:original |same )?equation with [^.:]*(?:side|sides)\b[^.:]*"
        r"|each side over \S+|\S+ times both sides)\.$",
        ".",
    ),
    ("“", r"^“([^“”]*?),?”?(?=[:.]|$)|(?<=[.:] )“([^“”]*)”$", lambda m: m[1] or m[2] or ""),
    ("”", r"^([^“”]*)”", r"\1"),
    (",.", r",\.", "."),
    ("The answer", r"The answer(?:,| is given as) “([^”]*)”", r"\1"),
    (": .", r": \.", "."),
]
_EDITS = [(cue, re.compile(pattern), replacement) for cue, pattern, replacement in _RULES]
_HEADLINE = re.compile(
    r"(?:[Hh]ow (?:to|\d)|(?:The s|S)teps (?:to|for)|Th(?:is|e) (?:image|figure|table)"
    r" (?:consists|has))[^:]*[.:][^.]*\.?"
)
LAYOUT = re.compile(
    r"\b(?:columns?|cells?|table is given|line of this|horizontal line,|written vertically"
    r"|(?:top|first|second|third|next|last|bottom|one) (?:row|line) (?:down|is|shows|has|gives)"
    r"|says|reads|the direction|tells us to|comment is|we see the|followed by|equal and|becoming"
    r"|(?:below|under|above|beside|next to) "
    r"(?:th(?:is|at)|it\b|“|is\b|the (?:number line|line|word|equation|expression))"
    r"|^below the|to the right of th|underneath|beneath"
    r"|red|blue|bold|teal|circled|emphasized|highlighted|box around|crossed out"
    r"|arrows?|underlined?|underlines|labeled|tick marks|values ranges? from"
    r"|(?:this|of the) figure|(?:this|the|an?) (?:image|picture|table (?:that|with|to))"
    r"|(?:top|table|and|part \w|expression(?: now)?) shows|figures? (?:(?:also )?shows?|indicates)"
    r"|fonts?|background|display(?:s|ed|ing)|illustrat\w+|step-by-step|^steps (?:of|for)"
    r"|mathematical (?:equation|expression|notation)s?"
    r"|(?:is|are) shown|comma|question mark|check ?mark|equals? sign)\b|(?:below|under) “"
)
"""What is left of the page after all edits: such a line cannot be mended by rule.

It is for lowered text, which is faster than ignoring case.
"""


def retold(steps: list[str]) -> list[str]:
    lines: list[str] = []
    for step in steps:
        if not lines and _HEADLINE.fullmatch(step) and not re.search(r"\bget\b", step):
            continue
        for cue, pattern, replacement in _EDITS:
            if cue in step:
                step = pattern.sub(replacement, step)
        if step.strip(" ."):
            lines.append(step.strip())
    return lines
