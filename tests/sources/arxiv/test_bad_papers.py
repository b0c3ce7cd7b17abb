import gzip
import re
import tarfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from schemas.document import Document
from sources.arxiv.latex.prelude import prelude
from tests.sources.arxiv.papers import SAMPLE, figure, paper, read, tar, tex, texts, write
from tests.sources.marks import needs_links

DOUBLING = "".join(
    rf"\def\{a}{{\{b}\{b}\{b}\{b}}}" for a, b in zip("ABCDEFGHIJKL", "BCDEFGHIJKLM", strict=True)
)
BAD = {
    "outside": [
        tar({"main.tex": tex(r"\input{/nowhere/secret}")}),
        tar({"main.tex": tex(r"\verbatiminput{../secret}")}),
        tar({"../escape.tex": tex()}),
        tar({"/nowhere/escape.tex": tex()}),
        tar({"main.tex": tex()}, links=[("a", tarfile.SYMTYPE, "../secret")]),
        tar({"main.tex": tex()}, links=[("a", tarfile.LNKTYPE, "/nowhere/secret")]),
    ],
    "includes itself": [tar({"main.tex": tex(r"\input{a}"), "a.tex": r"\input main "})],
    "without end": [
        tar({"main.tex": tex(r"\def\a{\a}\a")}),
        tar({"main.tex": tex(r"\def\a#1{\a{#1#1}}\a x")}),
        tar({"main.tex": tex(r"\def\a{\begin{\a}}\a")}),
        tar({"main.tex": tex(DOUBLING + r"\A")}),
    ],
    "deep": [tar({"main.tex": tex("{" * 9999)})],
    "unpacks to over": [gzip.compress(bytes(40 << 20), 9)],
    "cannot be unpacked": [tar({"main.tex": tex()})[:60]],
    "LFS": [b"version https://git-lfs.github.com/spec/v1\n"],
    "not LaTeX": [gzip.compress(b"Plain words.")],
}


@pytest.mark.parametrize(
    ("cause", "packed"),
    [pytest.param(cause, each, id=cause) for cause, cases in BAD.items() for each in cases],
)
def test_a_bad_paper_is_refused_and_the_next_is_read(tmp_path, cache, cause, packed):
    bad, good = read(write(tmp_path, {"a.tar.gz": packed, "b/main.tex": tex()}))
    assert cause in bad.reason
    assert str(tmp_path) not in bad.reason
    assert isinstance(good, Document)
    assert not list(cache.rglob("escape.tex"))


@needs_links
def test_links_do_not_leave_the_folder(tmp_path):
    write(tmp_path, {"secret.tex": "Secret.", "secret.png": "p", "paper/a.txt": ""})
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "secret.tex")
    (tmp_path / "paper/link.png").symlink_to(tmp_path / "secret.png")
    assert "outside" in paper(tmp_path / "paper", r"Text \input{link}").reason
    pictures = map(figure, ("link", "../secret", tmp_path / "secret.png"))
    document = paper(tmp_path / "paper", "Text." + "".join(pictures))
    assert [each.files for each in document.figures] == [(), (), ()]


def test_a_link_within_an_archive_is_followed(tmp_path):
    files = {"main.tex": tex(r"\input{a}"), "sub/b.txt": "Linked."}
    packed = tar(files, links=[("a.tex", tarfile.SYMTYPE, "sub/b.txt")])
    assert texts(read(write(tmp_path, {"a.tgz": packed}))[0]) == ["Linked."]


ENVIRONMENTS = """figure table tabular align equation itemize subfigure minipage abstract theorem
algorithm algorithmic tikzpicture verbatim document longtable overpic subequations"""
COMMANDS = r"""\def \let \newcommand \newenvironment \x \y \ifx \ifnum \iffalse \ifmmode \else \fi
\csname \endcsname \expandafter \ifthenelse \@ifnextchar \caption \captionof \subcaption \subfloat
\label{a} \ref{a} \cref{a,b} \subref{a} \cite \citet{k} \item \section \appendix \footnote \tag
\includegraphics{a} \text \ensuremath \multicolumn \title \author \' \\ \[ \] \( \) \verb \par
\newtheorem \ContinuedFloat \NewDocumentCommand \input \url \xspace \newif
{ } { } [ ] $ $$ & # #1 * %"""
FRAGMENTS = st.sampled_from(
    [*COMMANDS.split(), "word", " ", "\n\n", "1", "Fig. ", "--", "\ue003"]
    + [f"\\{end}{{{name}}}" for name in ENVIRONMENTS.split() for end in ("begin", "begin", "end")]
)
SOUP = st.lists(FRAGMENTS | FRAGMENTS | st.sampled_from(sorted(prelude())), max_size=40).map(
    "".join
)
SOURCE = (SAMPLE / "main.tex").read_text(encoding="utf-8")


def check(document):
    """Either a refusal that was foreseen, or a document that keeps its promises."""
    if not isinstance(document, Document):
        assert not re.search(r"\w+Error", document.reason)
        return
    assert not re.search("[\ue000-\ue01f]", document.model_dump_json())
    placed = [block.figure for block in document.blocks if block.kind == "figure"]
    assert placed == [each.id for each in document.figures]
    assert len(set(placed)) == len(placed)
    for each in document.figures:
        assert all(each.label in document.blocks[index].text for index in each.cited_by)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(body=SOUP)
def test_any_markup(tmp_path, body):
    check(paper(tmp_path, "Text. " + body))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(start=st.integers(0, len(SOURCE)), cut=st.integers(0, 200), insert=SOUP)
def test_any_damage_to_the_sample(tmp_path, start, cut, insert):
    source = SOURCE[:start] + insert + SOURCE[start + cut :]
    check(read(write(tmp_path, {"main.tex": source}))[0])
