from pathlib import Path

import pytest

from tests.sources.arxiv.papers import SAMPLE, figure, paper, read, texts

FIGURES = "".join(map(figure, "abcd"))


def names(each):
    return [Path(file).name for file in each.files]


def test_the_sample():
    (document,) = read(SAMPLE)
    assert (document.id, document.licence, document.warnings) == ("arxiv:paper", "CC-BY-4.0", ())
    assert "The Interleave Project" in document.attribution
    parts = [block.part for block in document.blocks]
    assert parts == sorted(parts, key=["problem", "solution", "commentary"].index)
    assert len(set(parts)) == 3
    assert [names(each) for each in document.figures] == [
        ["period.pdf"],
        ["excess.png"],
        ["short.png", "long.png"],
    ]
    assert [len(each.cited_by) for each in document.figures] == [3, 3, 2]
    assert document.figures[2].caption.endswith("(a) The $0.5$ m pendulum. (b) The $2$ m pendulum.")
    assert texts(document, "formula")[0] == r"$$T_0= 2\pi\sqrt{L/g}, \tag{1}$$"
    assert texts(document, "table")[0].startswith("Table 1: The largest error")
    whole = " ".join(block.text for block in document.blocks)
    assert "(Huygens, 1673)" in whole
    assert "derived in Appendix A" in whole
    assert "No pendulum was swung" not in whole


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (r"Fig.~\ref{b} shows", "Figure 2 shows"),
        (r"Figs.~\ref{b} and \ref{c}", "Figure 2 and Figure 3"),
        (r"figures \ref{a}--\ref{d}", "Figure 1, Figure 2, Figure 3 and Figure 4"),
        (r"\crefrange{a}{c}", "Figure 1, Figure 2 and Figure 3"),
        (r"from Fig.~\ref{a} to Fig.~\ref{d}", "from Figure 1 to Figure 4"),
        (r"(\cref{a,c})", "(Figure 1 and Figure 3)"),
        (r"(see \autoref{a})", "(see Figure 1)"),
        (r"(Fig.~\ref{a}) so", "(Figure 1) so"),
        (r"Figure~\ref{a}b and Fig. \ref{b}(c)", "Figure 1(b) and Figure 2(c)"),
        (r"Fig.~2 here", "Figure 2 here"),
        ("Figs. 2 and 3 agree", "Figure 2 and Figure 3 agree"),
        ("Figures 1--3 agree", "Figure 1, Figure 2 and Figure 3 agree"),
        (r"Figure 2 of \citet{k}", "fig. 2 of k"),
        (r"as in \cite[Figure 2]{k}", "as in (k, fig. 2)"),
        (r"Fig.~\ref{gone}", "Fig. ??"),
    ],
)
def test_references_name_each_figure(tmp_path, source, expected):
    document = paper(tmp_path, f"{source}\n\n{FIGURES}")
    assert texts(document) == [expected]
    for each in document.figures:
        assert each.cited_by == ((0,) if each.label in expected else ())


@pytest.mark.parametrize(
    ("preamble", "body", "expected"),
    [
        (r"\newcommand{\f}[2][x]{#1+#2}", r"$\f{y} \f[z]{w}$", "$x+y z+w$"),
        (r"\def\p(#1,#2){#2 #1}", r"\p(a,b)", "b a"),
        (r"\def\n{ab}", r"$\frac\n2$", r"$\frac{ab}{2}$"),
        (r"\def\a{\alpha}", r"$\a x$", r"$\alpha x$"),
        (r"\NewDocumentCommand\f{s m}{\IfBooleanTF#1{#2}{no}}", r"\f*{yes} \f{x}", "yes no"),
        (r"\DeclareMathOperator*{\am}{argmax}", r"$\am_x$", r"$\operatorname*{argmax}_x$"),
        (r"\newcommand{\m}{Net\xspace}", r"\m is \m.", "Net is Net."),
        (r"\let\old\emph\renewcommand{\emph}[1]{\old{#1}!}", r"\emph{a}", "a!"),
        (r"\newif\ifdraft\drafttrue", r"\ifdraft a\else b\fi \iffalse c\fi", "a"),
        (r"\def\v{1}", r"\ifnum\v=1 one\else two\fi", "one"),
        (r"\def\k{\ifmmode\kappa\else$\kappa$\fi}", r"\k{} $\k$", r"$\kappa$ $\kappa$"),
        (r"\def\x{out}", r"{\def\x{in}\x} \x", "in out"),
        (r"\expandafter\def\csname a1\endcsname{b}", r"\csname a1\endcsname", "b"),
        (r"\newenvironment{n}[1]{#1: }{.}", r"\begin{n}{Note}hi\end{n}", "Note: hi."),
        (r"\usepackage{own}", r"$\R$", r"$\mathbb{R}$"),
        ("", "5\\% of % hidden\n it costs \\$3", r"5% of it costs \$3"),
        ("", r"G\"odel's ``Erd\H{o}s'' --- \vskip 2pt plus 1pt 3 of", "Gödel's “Erdős” — 3 of"),
        ("", r"\verb|%\x| \url{a.org/b%20c}", r"`%\x` a.org/b%20c"),
        ("", r"$a \text{ if $b$}$", r"$a {\text{ if }{b}}$"),
        ("", r"\SI{3}{\micro\meter}", r"$3\,\mathrm{\mu m}$"),
        ("", r"\num{1.4e-21}, \SI{e3}{\eV}", r"$1.4\times10^{-21}$, $10^{3}\,\mathrm{eV}$"),
        (r"\usepackage{siunitx,physics}", r"$\qty(a+b)$", r"$\quantity(a+b)$"),
        (r"\usepackage{units}", r"\unit[5]{kg}", r"$5\,\mathrm{kg}$"),
        (r"\declaretheorem[name=Claim]{c}", r"\begin{c}[Main] So.\end{c}", "Claim 1 (Main). So."),
        ("", r"\begin{restatable}{lemma}{big} So.\end{restatable}", "Lemma 1. So."),
        ("", r"Step \tikz[baseline]{\node[draw] (c) {2};} runs", "Step (2) runs"),
        ("", r"A \begin{CJK*}{UTF8}{gbsn}猫\end{CJK*} sits", "A 猫 sits"),
        ("", r"Text.\section*{NeurIPS Paper Checklist} Claims", "Text."),
        ("", r"e.g.\@ this", "e.g. this"),
        ("", r"Yes.\footnote{Or no.}", "Yes. (Footnote: Or no.)"),
    ],
)
def test_macros_and_markup(tmp_path, preamble, body, expected):
    files = {"own.sty": r"\newcommand{\R}{\mathbb{R}}\def\section{\@startsection}"}
    document = paper(tmp_path, body, preamble, files)
    assert (texts(document), document.warnings) == ([expected], ())


@pytest.mark.parametrize(
    ("body", "files", "caption"),
    [
        (
            r"\subfloat[L]{\includegraphics{a}}\subfloat[R]{\includegraphics{b}}",
            "ab",
            " (a) L (b) R",
        ),
        (r"\plottwo{a}{b.png}", "ab", ""),
        (r"\epsfig{file=a.eps, width=2cm}", "a", ""),
        (r"\def\n{c}\includegraphics[width=1cm]{\n}", "c", ""),
        (r"\begin{tikzpicture}\node{\includegraphics{D}};\end{tikzpicture}", "d", ""),
        (r"\includegraphics{e}", "e", ""),
        (r"\includegraphics{a} Before training", "a", " Text in the figure: Before training"),
    ],
)
def test_pictures(tmp_path, body, files, caption):
    source = rf"Text. \begin{{wrapfigure}}{{r}}{{3cm}}{body}\caption{{C.}}\end{{wrapfigure}}"
    document = paper(tmp_path, source, r"\graphicspath{{img/}}", {"img/e.png": b"picture"})
    (only,) = document.figures
    assert (names(only), only.caption) == ([f"{each}.png" for each in files], "C." + caption)


def test_each_caption_is_a_figure(tmp_path):
    def box(name):
        inside = rf"\includegraphics{{{name}}}\captionof{{figure}}{{{name}}}"
        return rf"\begin{{minipage}}{{3cm}}{inside}\end{{minipage}}"

    loose = r"\includegraphics{d} Text."
    body = rf"{loose} \begin{{figure}}{box('a')}{box('b')}\end{{figure}}{box('c')}"
    found = {each.label: (each.caption, names(each)) for each in paper(tmp_path, body).figures}
    assert found == {
        "Figure 1": ("a", ["a.png"]),
        "Figure 2": ("b", ["b.png"]),
        "Figure 3": ("c", ["c.png"]),
        "Figure 4": ("", ["d.png"]),
    }


def test_what_is_missing_is_reported(tmp_path):
    drawn = r"\begin{figure}\begin{tikzpicture}\draw;\end{tikzpicture}\caption{T}\end{figure}"
    document = paper(tmp_path, r"The \Kepler data \input{gone}" + drawn + figure("lost"))
    assert texts(document) == ["The Kepler data"]
    assert [each.files for each in document.figures] == [(), ()]
    for word in ("gone", "Figure 1", "lost", r"\Kepler"):
        assert any(word in warning for warning in document.warnings)


def test_a_float_does_not_split_a_sentence_or_go_with_the_thanks(tmp_path):
    body = rf"One {figure('a')} two. \section*{{Acknowledgments}} Thanks. {figure('b')}"
    assert [block.text for block in paper(tmp_path, body).blocks] == [
        "One two.",
        "Figure 1",
        "Figure 2",
    ]


def test_each_cited_row_ends_with_its_number(tmp_path):
    rows = r"a &= 1 \label{x} \\ b &= 2 \nonumber \\ &= 3 \label{y}"
    body = rf"Eqs.~(\ref{{x}}) and \eqref{{y}}: \begin{{align}}{rows}\end{{align}} $$c$$"
    document = paper(tmp_path, body)
    assert texts(document) == ["Equation 1 and Equation 2:"]
    assert texts(document, "formula") == [
        r"$$\begin{aligned} a &= 1 \end{aligned} \tag{1}$$",
        r"$$\begin{aligned} b &= 2 \\ &= 3 \end{aligned} \tag{2}$$",
        "$$c$$",
    ]


def test_lists_code_and_headings(tmp_path):
    body = (
        r"\section{A}Text.\paragraph{B}\begin{enumerate}\item x\begin{itemize}\item y\end{itemize}"
        "\\item z\\end{enumerate}\\begin{minted}{c}\n"
        "if (a % b)\n  @\\go@; // figure 1\n\\end{minted}"
    )
    document = paper(tmp_path, body, r"\setminted{escapeinside=@@}\def\go{run}")
    assert [block.level for block in document.blocks if block.level] == [1, 2]
    assert texts(document, "list") == ["1. x\n  - y\n2. z"]
    assert texts(document, "code") == ["if (a % b)\n  run; // figure 1"]


@pytest.mark.parametrize(
    ("name", "entry"),
    [
        ("r.bib", '@book{k, author = {M{\\"u}ller, A. and B. Li and others}, year = "2019"}'),
        ("r.bbl", r"\bibitem[{M{\"u}ller et~al.(2019)M{\"u}ller, Li, and Wu}]{k} Text."),
        ("r.bbl", r"\bibitem[\protect\citeauthoryear{Müller, Li, Wu}{Müller et~al.}{2019}]{k} T."),
        ("r.bbl", r"\bibitem[{\citenamefont {Müller}\ \emph {et~al.}(2019)\citenamefont {Li}}]{k}"),
        ("r.bbl", r"\bibitem{k} Ann Müller, Bo Li, and C.~Wu. \newblock Title, pages 1--9, 2019."),
        ("r.bbl", r"\bibitem{k} A.~Müller \emph{et~al.}, ``Title,'' 2019."),
        (
            "r.bbl",
            "\\entry{k}{book}{}\n family={Müller},\n family={Li},\n family={Wu},\n"
            "\\field{year}{2019}\\endentry",
        ),
    ],
)
def test_citations(tmp_path, name, entry):
    document = paper(tmp_path, r"\citet{k} say so\citep[see][p.~2]{k}.", files={name: entry})
    assert texts(document) == ["Müller et al. (2019) say so (see Müller et al., 2019, p. 2)."]


def test_the_idioms_of_a_conference_paper(tmp_path):
    preamble = r"""\makeatletter
    \DeclareRobustCommand\onedot{\futurelet\@let@token\@onedot}
    \def\etc{\emph{etc}\onedot}\renewcommand\paragraph{\@startsection{paragraph}{4}{\z@}}
    \makeatother \newcommand{\cmark}{\ding{51}}\title{T}\author{Ann Li$^1$ \quad Bo Wu$^2$\\ MIT}"""
    body = r"""\twocolumn[{\renewcommand\twocolumn[1][]{#1}\maketitle\begin{center}
    \includegraphics{a}\captionof{figure}{Teaser.}\label{t}\end{center}}]
    \begin{abstract}Cats, dogs \etc.\end{abstract}
    \paragraph{Results.}\looseness=-1 See Tab.~\ref{r}, Fig.~\ref{t} \etc here.
    \begin{table}[t]\setlength\tabcolsep{3pt}\resizebox{\linewidth}{!}{\begin{tabular}{@{}lcc@{}}
    \toprule \multirow{2}{*}{Model} & \multicolumn{2}{c}{Score} \\ \cmidrule(lr){2-3}
    \rowcolor{gray} Ours & \cmark & $|x|$ \\[2pt] \bottomrule
    \end{tabular}}\vspace{-2mm}\caption{R.}\label{r}\end{table}"""
    document = paper(tmp_path, body, preamble)
    assert [block.text for block in document.blocks] == [
        "Cats, dogs etc.",
        "Figure 1",
        "Results.",
        "See Table 1, Figure 1 etc. here.",
        "Table 1: R.\n| Model | Score | |\n| Ours | ✓ | $\\vert x\\vert $ |",
    ]
    assert (document.figures[0].caption, document.warnings) == ("Teaser.", ())
    assert document.attribution.startswith("T. Ann Li, Bo Wu. ")


@pytest.mark.parametrize(
    "source",
    [
        r"\Figure[t!](topskip=0pt){a}{C.\label{x}}",
        r"\begin{figure}\floatconts{x}{\caption{C.}}{\includegraphics{a}}\end{figure}",
        r"\begin{figure}\ffigbox[\FBwidth]{\caption{C.}\label{x}}{\includegraphics{a}}\end{figure}",
    ],
)
def test_journals_own_figure_commands(tmp_path, source):
    document = paper(tmp_path, r"See \cref{x}." + source)
    assert [(names(f), f.caption, f.cited_by) for f in document.figures] == [
        (["a.png"], "C.", (0,))
    ]
    assert document.warnings == ()
