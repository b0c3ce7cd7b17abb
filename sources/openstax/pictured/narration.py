"""Turns a screen reader's account of pictured working into lines of working.

Only talk about the page goes: positions, colours and bold type. Maths that is spelt out in words
stays in words, because `1 over 2 plus x` does not say where its brackets are.
"""

import re

_SENTENCE_END = re.compile(
    r"(?:(?<=[.?!])|(?<=[.?!][”\"]))(?<!Step \d\.)(?<!Mrs\.)(?<!M[rs]\.)\s+(?=[A-Z“\"])"
)
_PAGE_WORD = (
    r"(?:the|this|that|these|it|an?|another|one|two|more|next|first|second|third|fourth|fifth"
    r"|sixth|seventh|last|final|following|top|bottom|middle|above|lines?|rows?|columns?|cell|step"
    r"|down|on|in|to|at|of|from|for|left|right|bell?ow|beside|under|underneath|beneath|across|then"
    r"|and|finally|figure|image|text|instructions?|directions?|sentence|statement|words?|we"
    r"|are|there)"
)
_LEAD = re.compile(
    rf"(?P<place>(?:{_PAGE_WORD},? )+)"
    r"(?P<verb>says?|reads?|continues|states?|shows?|instructs?|indicates|contains|told|have"
    r"|has|is|are)\b"
    r"(?: written| shown)?[,:]? (?:that |to (?![\d-]))?",
    re.I,
)
_BESIDE = re.compile(r"\b(beside|next to|across|(to|on|in) the right|right column)\b", re.I)
# Without one of these, `the first row is` or `the line is` may be about a matrix or a graph.
_ON_THE_PAGE = re.compile(
    rf"{_BESIDE.pattern}|\b(down|cell|figure|image|text|instructions?|directions?|we are"
    r"|(bell?ow|under|underneath|beneath) th(is|at),? (it |we )?$"
    r"|(next|last|following) (line|step))",
    re.I,
)
_REPORTS = ("say", "read", "state", "instruct")
_QUOTED = re.compile(r"[“\"]([^“”\"]*?)([,.:]?)[”\"]([,.:]?)\s*(?P<rest>.*)")
_SHOWS = re.compile(
    r"(?:and|then|It) (?:then )?(?:shows|says|is followed by|followed by),? (?:that )?"
)
_COLOUR = r"(?:red|blue|teal|aqua|bold)"
_COLOURED = re.compile(rf"\b{_COLOUR}")
_MARKED = rf"(?:(?:is|are) )?(?:(?:written|shown|highlighted|emphasized) )?in {_COLOUR}\b"
_DECORATION = re.compile(
    rf"\ba (?:light )?{_COLOUR} (?=\d|negative|[a-z]\b)"
    rf"| \((?:where|with) [^()]*\b{_COLOUR}\b[^()]*\)"
    rf"|,? with (?:(?! with |equal)[^,.:])* {_MARKED}(?: on (?:both|each)[^,.:]*)?(?=[,.]|$)"
    rf"|, (?:written|shown) in {_COLOUR},?"
)
_ONLY_LAYOUT = re.compile(
    r"(?:Th(?:e|is) (?:figure|image|table) (?:has|is a table with|shows a table with)"
    r"|(?:This is|We are given) (?:a table|an image) (?:with|that has)|A table is given with)"
    r" (?:\w+ (?:columns|rows),?(?: and |\s)?)+(?:with )?(?:(?:written )?instructions[^\d]*)?\."
    r"|(?:Th(?:e|is)|We are given) [\w ]*\b(?:two|three) columns(?:, with [^\d]*)?\."
    r"|[^\d]*\b(?:directions|instructions) on the left,? and math[^\d]*\."
    r"|The figure shows the steps for solving part \w\.|It shows \w+ steps\."
    r"|In the first column are directions[^\d]*\."
    r"|The first column is a header column[^\d]*\."
    r"|The second column contains further written instructions\."
    r"|The third column contains math\."
    rf"|The words? [“\"][^”\"]*[”\"] (?:(?:is|are) {_COLOUR}|{_MARKED})\."
    rf"|(?:(?!equal)[^=]){{1,70}} (?:is|are) (?:written |shown )?in {_COLOUR}\."
)
_QUERIED_EQUALS = re.compile(
    r",? (?:followed by )?(?:an? )?equals? sign with a question mark(?: above it)?,?(?: then)? "
)
_PREAMBLE = re.compile(
    r"(?:The |This )?(?:is )?(?:figure gives )?(?:[Ss]teps?\b|[Mm]aking of|How to)[^\d]*\."
)
_RESULT = re.compile(r"The result is|This (?:then )?(?:simplifies|becomes|gives)|We get")
_RESULT_NOUN = re.compile(
    r"^the (?:equation|inequality|expression|text|statement|term)[:,]? (?=[\d“]|[a-z]\b|negative)"
)
_INSTRUCTION = re.compile(
    r"(?:^|\. )(?:Step|Substitute|Simplify|Solve|Multiply|Divide|Add|Subtract"
    r"|Translate|Write|Find|Use|Let)\b"
)
# Not a variable, whose case matters.
_WORD = re.compile(
    r"(?:the|an|add|let|we|to|[a-z]{4,})\b|a (?=[a-z]{4})(?!plus|minus|times|equals)"
)


def narrated_steps(description: str) -> list[str]:
    """One line for each step, with an instruction and the result beside it on the same line."""
    steps: list[str] = []
    for sentence in _SENTENCE_END.split(description):
        if _ONLY_LAYOUT.fullmatch(sentence):
            continue
        text, beside = _without_lead(sentence)
        if _COLOURED.search(text):
            text = _DECORATION.sub("", text)
        if "question mark" in text:
            text = _QUERIED_EQUALS.sub(" might equal ", text)
        text = text.strip()
        # A quotation of several sentences leaves one mark in the first and one in the last.
        if text.count("“") != text.count("”"):
            text = text.replace("“", "").replace("”", "")
        text = _RESULT_NOUN.sub("", text) if steps and beside else text
        if _WORD.match(text):
            text = text[0].upper() + text[1:]
        if not steps and _PREAMBLE.fullmatch(text):
            continue
        if steps and (beside or _RESULT.match(text)):
            steps[-1] += f" {text}"
        elif text:
            steps.append(text)
    return steps


def is_instruction(step: str) -> bool:
    return _INSTRUCTION.search(step) is not None


def _without_lead(sentence: str) -> tuple[str, bool]:
    """Drops `The next line says`, and tells whether the rest stands beside what came before."""
    lead = _LEAD.match(sentence)
    if not lead:
        return sentence, False
    rest = sentence[lead.end() :]
    if not (
        lead["verb"].startswith(_REPORTS)
        or rest.startswith(("“", '"'))
        or _ON_THE_PAGE.search(lead["place"])
        or (lead["verb"] == "shows" and re.search(r"\b(line|it)\b", lead["place"], re.I))
    ):
        return sentence, False
    if lead["verb"].startswith(_REPORTS) and not rest.startswith(("“", '"')):
        rest = re.sub(r",? and (?:then )?shows,? (?:that )?", ": ", rest, count=1)
    if quoted := _QUOTED.match(rest):
        if shows := _SHOWS.match(quoted["rest"]):
            rest = f"{quoted[1]}: {quoted['rest'][shows.end() :]}"
        elif quoted["rest"].startswith("and we "):
            rest = f"{quoted[1]}, {quoted['rest']}"
        elif not quoted["rest"]:
            rest = quoted[1] if quoted[1].endswith(("?", "!")) else f"{quoted[1]}."
    return rest, _BESIDE.search(lead["place"]) is not None
