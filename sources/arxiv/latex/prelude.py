"""What common classes and packages define, in terms of the few commands that the renderer knows.

A paper's own definition replaces any of these, except for the commands in `STRUCTURAL`.
"""

from collections.abc import Iterable, Sequence
from functools import cache

from sources.arxiv.latex.lexer import Lexer, commands
from sources.arxiv.latex.macros import UNEXPANDED, Macro, signature
from sources.arxiv.latex.quantities import PREFIXES, UNITS

# Names, xparse signature (see `Parameter`), replacement.
_LAYOUT = [
    (
        """relax protect cprotect long global outer protected makeatletter makeatother noindent
        indent centering raggedright raggedleft raggedbottom sloppy maketitle tableofcontents
        listoffigures listoftables newpage clearpage cleardoublepage FloatBarrier hfill vfill hfil
        vfil smallskip medskip bigskip tiny scriptsize footnotesize small smaller normalsize large
        Large LARGE huge Huge normalfont selectfont bfseries itshape scshape sffamily ttfamily
        rmfamily upshape slshape mdseries em sc sl boldmath unboldmath hline hdashline tableline
        colrule botrule strut null allowbreak nobreak unskip ignorespaces leavevmode begingroup
        endgroup onecolumn onecolumngrid twocolumngrid frontmatter mainmatter backmatter qed
        qedhere balance phantomsection arraybackslash endhead endfoot endlastfoot empty today
        IEEEpeerreviewmaketitle startlongtable rotate NoValue noexpand string @ / - singlespacing
        doublespacing onehalfspacing printbibliography hrulefill dotfill frenchspacing sloppypar
        fussy phantomsubcaption phantomcaption listofchanges listoftodos DIFaddbegin DIFaddend
        DIFdelbegin DIFdelend DIFaddbeginFL DIFaddendFL DIFdelbeginFL DIFdelendFL""",
        "",
        "",
    ),
    (
        """pagebreak nopagebreak toprule midrule bottomrule addlinespace
        footnotemark allowdisplaybreaks""",
        "o",
        "",
    ),
    (
        """vspace phantom vphantom hphantom color rowcolor cellcolor arrayrulecolor pagestyle
        thispagestyle pagenumbering bibliographystyle bibliography addbibresource nocite index cline
        hhline noalign captionsetup hypersetup lstset tikzset sisetup setlist setminted pgfplotsset
        usetikzlibrary epsscale tabletypesize tablewidth tablecolumns tablenum stepcounter
        refstepcounter newcounter newlength linespread enlargethispage theoremstyle hyphenation
        fontfamily fontseries fontshape markright thanks email affiliation affil altaffiliation
        altaffilmark address institute institution inst orcid orcidlink date keywords ccsdesc pacs
        subjclass shorttitle shortauthors correspondingauthor received accepted revised
        submitjournal preprint software facility facilities todo marginpar sout xout deleted
        chdeleted DIFdel DIFdelFL missingfigure fxnote fxwarning fxerror fxfatal pdfcomment
        pdfmargincomment marginnote Description authornote IEEEauthorblockA IEEEauthorrefmark
        icmlaffiliation icmlkeywords printAffiliationsAndNotice titlerunning authorrunning
        inputencoding XeTeXinputencoding setcopyright setcctype definechangesauthor documentstyle
        setstretch newtoggle newboolean newbool setcitestyle selectlanguage addvspace message
        typeout arabic value includeonly footref thisfloatpagestyle AddToShipoutPicture fvset Xhline
        includestandalone""",
        "som",
        "",
    ),
    (
        """setlength addtolength setcounter addtocounter fontsize markboth rule altaffiltext
        colorlet numberwithin settowidth pgfmathsetmacro newunicodechar defcitealias
        icmlcorrespondingauthor icmlsetsymbol counterwithin crefalias
        addtocontents correspondingauthors Xcline""",
        "somm",
        "",
    ),
    ("definecolor addcontentsline specialrule crefname Crefname rowcolors", "ommm", ""),
    ("newcolumntype", "mom", ""),
    ("cmidrule", "od()m", ""),
    (
        """vskip kern hrule vrule penalty looseness parskip parindent baselineskip tabcolsep
        arraycolsep itemsep topsep fboxsep hfuzz tolerance widowpenalty clubpenalty pdfoutput
        abovedisplayskip belowdisplayskip epsfxsize epsfysize hsize raise lower hangindent""",
        "L",
        "",
    ),
    ("hskip mkern mskip", "L", " "),
    ("hspace", "sm", " "),
    ("newline linebreak break cr", "", r"\\"),
]
_WRAPPERS = [
    ("textcolor colorbox scalebox rotatebox adjustbox href hyperlink hypertarget", "somm", "{#4}"),
    ("textpdfrender foreignlanguage", "mm", "{#2}"),
    ("resizebox fcolorbox", "smmm", "{#4}"),
    ("raisebox", "moom", "{#4}"),
    ("parbox", "ooomm", "{#5}"),
    ("makebox framebox", "oom", r"\mbox{#3}"),
    ("multirow", "omomom", "{#6}"),
    ("makecell shortstack thead hyperref added chadded", "om", "{#2}"),
    ("centerline fbox smash llap rlap hl ul uline colhead IEEEauthorblockN", "m", "{#1}"),
    ("texorpdfstring", "mm", "#1"),
    ("diagbox backslashbox", "omm", "#2 / #3"),
    ("textcircled", "m", "(#1)"),
    ("replaced chreplaced", "omm", "{#2}"),
    ("DIFadd DIFaddFL subfix", "m", "#1"),
    ("IEEEPARstart lettrine", "omm", "#2#3"),
    ("twocolumn", "O{}", "#1"),
    ("AtBeginDocument", "m", "#1"),
    ("enquote", "sm", "``#2''"),
    ("footnotetext tablefootnote", "om", r"\footnote{#2}"),
    ("gls Gls acrshort ac acs", "som", r"\acronym@{#3}"),
    ("glspl Glspl acp", "som", r"\acronym@{#3}s"),
    ("path nolinkurl", "", r"\url"),
    ("mintinline", "om", r"\lstinline"),
    ("inputminted", "om", r"\verbatiminput"),
    ("lstinputlisting VerbatimInput", "o", r"\verbatiminput"),
]
_STRUCTURE = [
    ("plotone epsfbox epsffile", "om", r"\includegraphics{#2}"),
    ("plottwo", "mm", r"\includegraphics{#1}\includegraphics{#2}"),
    ("plotfiddle", "mmmmmmm", r"\includegraphics{#1}"),
    ("epsfig psfig", "m", r"\includegraphics[#1]{}"),
    ("InputIfFileExists", "mmm", r"\IfFileExists{#1}{#2\input{#1}}{#3}"),
    ("includesvg includepdf adjincludegraphics", "", r"\includegraphics"),
    ("fig leftfig rightfig boxedfig", "mmm", r"\subfloat[#3]{\includegraphics{#1}}"),
    ("Figure", "od()mm", r"\begin{figure}\includegraphics{#3}\caption{#4}\end{figure}"),
    ("floatconts", "mmm", r"#3#2\label{#1}"),
    ("ffigbox ttabbox capbtabbox", "ooomm", "#4#5"),
    ("gridline", "m", "#1"),
    ("subfigure subtable", "", r"\subfloat"),
    ("subcaptionbox", "smoom", r"\subfloat[#2]{#5}"),
    ("figcaption tablecaption", "", r"\caption"),
    ("tablehead", "m", r"#1\\"),
    ("startdata enddata", "", ""),
    ("nodata", "", r"\ldots"),
    ("tablenotemark tnote", "m", "(#1)"),
    ("tablenotetext", "mm", r"\\(#1) #2"),
    ("tablecomments tablerefs cutinhead sidehead", "m", r"\\#1\\"),
    ("acknowledgments acknowledgements acknowledgment acks ack", "", r"\section*{Acknowledgments}"),
    ("appendices beginappendix", "", r"\appendix"),
    ("subsubsubsection", "", r"\paragraph"),
    ("dataset", "O{}m", "#1 (#2)"),
    ("setDocAbstract Abstract", "", r"\abstract"),
    ("icmltitle", "", r"\title"),
    ("icmlauthor", "mm", r"\author{#1}"),
    ("And AND", "", r"\and"),
    ("name", "", ""),
    ("addr", "", r"\\"),
    ("crefrange Crefrange", "smm", r"\cref{#2}--\ref{#3}"),
    ("Cref autoref Autoref vref Vref nameref", "", r"\cref"),
    ("labelcref", "", r"\ref"),
]
_SYMBOLS = [
    ("LaTeX", "", "LaTeX"),
    ("TeX", "", "TeX"),
    ("euro", "", "€"),
    ("onedot", "t.", r".\xspace"),
    ("etal", "", r"et al.\xspace"),
    ("eg", "", r"e.g.\xspace"),
    ("ie", "", r"i.e.\xspace"),
    ("bm pmb mathbold", "", r"\boldsymbol"),
    ("mathbbm mathds", "", r"\mathbb"),
    ("nicefrac sfrac", "mm", r"\ensuremath{{#1}/{#2}}"),
    ("textsuperscript", "m", r"\ensuremath{^{\text{#1}}}"),
    ("textsubscript", "m", r"\ensuremath{_{\text{#1}}}"),
    ("arcdeg degr degree", "", r"\ensuremath{^\circ}"),
    ("arcsec", "", r"\ensuremath{^{\prime\prime}}"),
    ("arcmin", "", r"\ensuremath{^\prime}"),
    ("farcs", "", r"\ensuremath{.\!\!^{\prime\prime}}"),
    ("ga", "", r"\gtrsim"),
    ("la", "", r"\lesssim"),
    ("nobreakspace", "", "~"),
    ("sun", "", r"\ensuremath{\odot}"),
    ("earth", "", r"\ensuremath{\oplus}"),
    ("micron", "", r"\ensuremath{\mu\mathrm{m}}"),
    ("ion", "mm", "#1 #2"),
    ("num numprint numproduct complexnum", "om", r"\number@{#2}"),
    ("numrange", "omm", r"\number@{#2}\text{ to }\number@{#3}"),
    ("numlist", "om", r"\ensuremath{\list@{#2}}"),
    ("SI", "omO{}m", r"\ensuremath{#3\number@{#2}\spaced@{#4}}"),
    ("qty qtyproduct complexqty", "omm", r"\ensuremath{\number@{#2}\spaced@{#3}}"),
    ("SIrange qtyrange", "ommm", r"\ensuremath{\number@{#2}\text{ to }\number@{#3}\spaced@{#4}}"),
    ("SIlist qtylist", "omm", r"\ensuremath{\list@{#2}\spaced@{#3}}"),
    ("si unit", "om", r"\ensuremath{\unit@{#2}}"),
    ("unitfrac", "O{}mm", r"\ensuremath{#1\spaced@{#2/#3}}"),
    ("ang", "om", r"\ensuremath{\angle@{#2}}"),
    ("per", "", "/"),
    ("squared", "", "^2"),
    ("cubed", "", "^3"),
]
_ASTRONOMY = [("replaced", "mm", "{#2}"), ("explain", "m", ""), ("edit", "mm", "{#2}")]
_OF_PACKAGES = {
    "physics": [("qty", "", r"\quantity")],
    "units": [("unit", "O{}m", r"\ensuremath{#1\,\mathrm{#2}}")],
    "SIunits": [("unit", "mm", r"\ensuremath{#1\spaced@{#2}}")],
    "siunitx": [("tablenum", "om", r"\number@{#2}")],
    "aastex": _ASTRONOMY,
    "changes": [
        ("replaced", "omm", "{#2}"),
        ("highlight chhighlight", "om", "{#2}"),
        ("comment chcomment", "om", ""),
    ],
    "trackchanges": [
        ("add", "om", "{#2}"),
        ("remove note", "om", ""),
        ("change", "omm", "{#3}"),
        ("annote", "omm", "{#2}"),
    ],
    "easyReview": [
        ("add alert highlight", "m", "{#1}"),
        ("remove", "m", ""),
        ("replace substitute", "mm", "{#2}"),
        ("comment", "mm", "{#1}"),
    ],
    **{name: [("st textst", "m", "")] for name in ("soul", "soulutf")},
    "lua-ul": [("st strikeThrough", "om", "")],
}
"""Names that mean something else, or nothing, without their package or class."""
_ABBREVIATED = "eV keV MeV GeV TeV Hz kHz MHz GHz mm cm km nm ms mW mV mA"
_BRACED = {
    1: "hat bar tilde vec dot ddot widehat widetilde overline mathbf mathrm mathcal boldsymbol",
    2: "frac dfrac tfrac binom",
}
"""Given braces, since an argument may be a macro that expands to several tokens."""
_ALGORITHM_STEPS = [
    ("State Statex", "", r"\\"),
    ("If", "om", r"\\if #2 then"),
    ("ElsIf", "om", r"\\else if #2 then"),
    ("Else", "", r"\\else "),
    ("For", "om", r"\\for #2 do"),
    ("ForAll ForEach", "om", r"\\for all #2 do"),
    ("While", "om", r"\\while #2 do"),
    ("Repeat Loop", "", r"\\repeat "),
    ("Until", "m", r"\\until #1"),
    ("Procedure Function", "mm", r"\\function #1(#2)"),
    ("EndIf EndFor EndWhile EndLoop EndProcedure EndFunction", "", r"\\end "),
    ("Require Input KwIn KwData", "", r"\\Input: "),
    ("Ensure Output KwOut KwResult", "", r"\\Output: "),
    ("Return KwRet", "", "return "),
    ("Call", "mm", "#1(#2)"),
    ("Comment tcp tcc", "sm", " // #2"),
]

STRUCTURAL = commands(
    """part chapter section subsection subsubsection paragraph subparagraph caption
    captionof label ref cite citep citet item footnote includegraphics input include title author
    abstract appendix maketitle begin end par and And AND thanks url href bibliography bibitem
    tableofcontents \\ [ ] ( ) acknowledgments acknowledgements normalsize small footnotesize
    begin{abstract} end{abstract} begin{figure} end{figure} begin{figure*} end{figure*}
    begin{table} end{table} begin{table*} end{table*} begin{equation} end{equation}
    begin{proof} end{proof} onedot DIFadd DIFaddFL DIFdel DIFdelFL"""
)
"""Papers redefine these for their looks only, and their meaning must survive."""


@cache
def prelude() -> dict[str, Macro]:
    signs = PREFIXES | UNITS | {name: name for name in _ABBREVIATED.split()}
    units = [(name, "", sign) for name, sign in signs.items()]
    # The older `algorithmic` package spells the same steps in capitals.
    capitals = [(names.upper(), *rest) for names, *rest in _ALGORITHM_STEPS]
    rows = [*_LAYOUT, *_WRAPPERS, *_STRUCTURE, *_SYMBOLS, *units, *_ALGORITHM_STEPS, *capitals]
    lexer = Lexer()
    braced = {
        f"\\{name}": Macro(
            (UNEXPANDED + name, *lexer.tokens("{#1}{#2}"[: 4 * count])), signature(["m" * count])
        )
        for count, names in _BRACED.items()
        for name in names.split()
    }
    return braced | _macros(rows, lexer)


def package_macros(name: str, lexer: Lexer) -> dict[str, Macro]:
    return _macros(_OF_PACKAGES.get(name.rstrip("0123456789"), ()), lexer)


def _macros(rows: Iterable[Sequence[str]], lexer: Lexer) -> dict[str, Macro]:
    return {
        f"\\{name}": macro
        for names, parameters, body in rows
        for macro in [Macro(tuple(lexer.tokens(body)), signature(lexer.tokens(parameters)))]
        for name in names.split()
    }
