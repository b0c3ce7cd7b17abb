"""The words by which a book marks an example, its solution, a caption and other matter."""

import re

NUMBER = r"(?:[A-Z][.-]?)?\d+(?:[.\-–]\d+)*"

EXAMPLE = re.compile(
    r"(?P<name>(?i:(?:worked |solved |sample |practice )?"
    r"(?:example|problem|exercise|question(?= ?\d))))"
    rf"(?![a-z])(?: ?(?P<number>{NUMBER}[a-z]?\b))?(?P<stop> ?[.:—])?"
)
SOLUTION = re.compile(
    r"(?i:(?:problem )?(?:solutions?|answers?|ans|soln?)\b(?: to (?:example|problem|exercise))?)"
    rf"(?: {NUMBER}(?=[.:]|$))?(?P<stop> ?[.:—])?"
)
OTHER_MATTER = re.compile(
    r"(?i:definition|theorem|lemma|proposition|corollary|remark|note|think|quiz|question|claim|fact"
    r"|MIT OpenCourseWare|summary"
    r"|exercises|problems|references|try it|concept question|caution|warning|notation|rule)s?\b"
    rf"(?: {NUMBER})?(?P<stop> ?[.:])?"
)
WITHIN_SOLUTION = re.compile(
    r"(?i:step|part|method|case|strategy|check|given|find|approach|set up|execute|evaluate)\b"
    r"|\(?[a-z]\)"
)
CAPTION = re.compile(rf"(?i:figure|fig\.?) ?(?P<number>{NUMBER})(?: ?[.:—–|]|$| (?=[A-Z(]))")
END_MARKS = "□■∎◻◼♢◊♦▲△"


def is_signpost(line: str) -> bool:
    """Such a line may open many pages, and is still no running head."""
    match = EXAMPLE.match(line) or SOLUTION.match(line) or CAPTION.match(line)
    return bool(match and (match.end() == len(line) or match[0][-1] in ".:"))
