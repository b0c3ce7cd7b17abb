"""How English text asks for, points at and describes a picture, and points elsewhere."""

import re

LABEL = re.compile(r"\bFigure \d+")
PART = r"(?:[Ss]ections?|[Aa]ppendix|[Cc]hapter|§) ?(?:\d+|[A-Z]\b)(?:\.\d+)*"
ELSEWHERE = re.compile(
    r"(?:the example “[^”]*”|(?:the|an?) (?:previous|preceding|earlier|last) (?:worked )?example"
    r"|(?:the|an?) (?:previous|preceding|earlier) (?:section|chapter))(?![\w-])",
    re.IGNORECASE,
)
"""Another place in a textbook."""
_PICTURE = "figure|diagram|sketch|picture|drawing|image|illustration"

POINTER = re.compile(
    rf"\b(?:the|this|that|my|our|following) (?:free-body )?(?:{_PICTURE})s?\b"
    r"|\b(?:from|on|in|at) (?:the|this|my|our) (?:graph|plot|chart|number line)s?\b(?! of)"
    r"|\b(?:graph|plot|chart)s? (?:shows?|below|above|follows|(?:is|are) shown|confirms?)\b"
    r"|\bfollowing (?:graph|plot|chart)|\b(?:shown|illustrated|pictured|graphed) (?:below|here)\b"
    r"|\bas (?:shown|illustrated|pictured)(?=[.,:])",
    re.IGNORECASE,
)

STAGING = re.compile(
    r"\b(?:[Ss]ee|Refer to|shown in) Figure \d+\.?$|\b(?:[Ss]ketch|[Dd]raw)(?:ing)? (?:a|the)\b"
    r"|\bsimple sketch|\bfollowing (?:graph|figure)\.?$|\bRead the problem|^Step \d$"
)

ASKS_FOR_PICTURE = re.compile(
    r"(?:^|[.:,;?)ⓐ-ⓩ]\s+|\n|\b(?:and|then|also|to)\s+)(?:graph|sketch|draw|plot|shade|model)\b(?!s)"
    r"|\b(?:by|using) (?:graphing|drawing|sketching)\b|\bgraphically|\bgraphing utility"
    r"|\b(?:make|show) a (?:sketch|diagram)\b"
    r"|\b(?:construct|create|make)\b[^.]{0,30}\b(?:graph|diagram|histogram|plot|chart|field)"
    r"|\bcoordinate (?:system|plane) graph\b|\bwith a (?:figure|graph|diagram)\b"
    r"|\b(?:locate|show|label)\b.{0,160}\bon (?:a|the) number line",
    re.IGNORECASE,
)

ABOUT_SEEING = re.compile(
    rf"\b(?:{_PICTURE}|draw|drawn|graph|plot|chart|visual\w*|see|look|one line|paper|page|view"
    r"|writ\w+|written|lay|laid|mark|words|show|read|easier|clearer|hard|tell|track|need|"
    r"compar\w+|follow|"
    r"glance)(?:s|es|ing|ting|ed|ted)?\b|[画图図看見描]|直观|清楚|文字|需要|必要",
    re.IGNORECASE,
)

DERIVATION = re.compile(
    r"^[^.:]{0,40}(?:\b(?:hand-?written|derivation)\b|手写|推导)", re.IGNORECASE
)
OPERATION = re.compile(
    r"\b(?:substitut|cancel|divid|multipl|factor|expand|collect|rearrang|eliminat|plug)|代入|约去|消去",
    re.IGNORECASE,
)

LAYOUT = re.compile(
    r"\b(?:arrow|ax[ie]s|line|curve|point|dot|circle|arc|angle|triangle|rectangle|square|box|bar"
    r"|left|right|up|down|upward|downward|above|below|under|top|bottom|beside|between|along"
    r"|across|inside|outside|toward|horizontal|vertical|parallel|perpendicular|shad|dash|label"
    r"|mark|cross|slop|side|corner|row|column|grid|branch|origin|cent[er]+|edge|vert[ei]|ray"
    r"|segment|tick|loop|node|opposite|north|south|east|west)(?:s|es|e|ed|ing|led|ly|x|ces)?\b"
    r"|[→←↑↓上下左右沿轴軸线線点角边辺圆円弧]|箭头|矢印|[垂竖]直|水平|平行|阴影|标[出注有]",
    re.IGNORECASE,
)
