"""PreTeXt books, made small here from the schema's elements."""

# ruff: noqa: E501

import os
import pickle
from pathlib import Path

import pytest

import sources
from interleave.rendering.jobs import from_markup
from interleave.writing.kinds import kind_of
from schemas.errors import InterleaveError
from schemas.licence import licence_class

XI = 'xmlns:xi="http://www.w3.org/2001/XInclude"'
BY = "This work is licensed under a Creative Commons Attribution 4.0 International License."
SOLVED = "<statement><p>Add 2 and 2.</p></statement><answer><p>4</p></answer>"


def book(root, section, terms=BY, files=None):
    main = rf"""<pretext {XI}><docinfo><macros>
        \newcommand{{\abs}}[1]{{\left|#1\right|}} \DeclareMathOperator{{\erf}}{{erf}}
        \newcommand{{\loop}}{{\loop\loop}}</macros></docinfo>
        <book><title>Sums</title><frontmatter><bibinfo>
        <author><personname>A. Writer</personname></author>
        <copyright><shortlicense>{terms}</shortlicense></copyright></bibinfo></frontmatter>
        <chapter><xi:include href="parts/one.ptx"/></chapter></book></pretext>"""
    usual = {
        "project.ptx": '<project ptx-version="2"><targets><target/></targets></project>',
        "publication/publication.ptx": '<publication><source><version include="print"/>'
        '<directories external="../ext" generated="../gen"/></source></publication>',
        "source/main.ptx": main,
        "source/parts/one.ptx": f"<section {XI}><title>Adding</title>{section}</section>",
    }
    for name, text in (usual | (files or {})).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8-sig")
    return read(root)


def read(root, **more):
    return list(sources.read(sources.SourceSettings(kind="pretext", location=str(root), **more)))


def said(document, part):
    return "\n".join(block.text for block in document.blocks if block.part == part)


def test_tasks_directions_macros_and_answers(tmp_path):
    (found,) = book(
        tmp_path,
        r"""<exercisegroup><introduction><p>Evaluate.</p></introduction><exercise xml:id="e">
        <introduction><p>Let <m>x \lt 0</m> cost $3.</p></introduction>
        <task><statement><p><m>\abs{-2}</m></p></statement><hint><p>Think.</p></hint>
          <answer><p><m>2</m></p></answer>
          <solution><p>So <md><mrow>y \amp = \erf x</mrow><mrow>\amp = 2</mrow></md>.</p></solution>
        </task><task><statement><p>Discuss.</p></statement></task>
        </exercise><exercise><statement><p>Unsolved.</p></statement></exercise></exercisegroup>""",
    )
    assert (found.id, found.licence, found.answer) == ("pretext:sums:e", "CC-BY-4.0", "(a) $2$")
    assert "A. Writer" in found.attribution and found.origin.endswith("source/parts/one.ptx#e")
    assert said(found, "problem") == "Evaluate.\nLet $x <0$ cost \\$3.\n(a) $\\left|-2\\right|$"
    assert r"{aligned}y&=\operatorname{erf}x\\&=2" in said(found, "solution").replace(" ", "")
    assert "Discuss" in said(found, "context") and "Think" not in found.model_dump_json()


def test_what_a_problem_points_to_comes_along(tmp_path):
    _, second, third = book(
        tmp_path,
        """<theorem xml:id="t"><title>Sum</title><statement><p>Sums commute.</p></statement>
        <proof><p>Long.</p></proof></theorem>
        <figure xml:id="f"><caption>A line</caption><image source="line"/></figure>
        <p><men xml:id="q">a = b</men></p>
        <example><statement><p>A rod is 17 m.</p></statement><solution><p>Yes.</p></solution></example>
        <example><statement><p>Halve the rod of the previous example, in <xref ref="f"/>.</p></statement>
        <solution><p>By Theorem <xref ref="t"/> and <xref ref="q"/>, 8.5 m.</p></solution></example>
        <exercise><statement><p>Redo <xref ref="gone"/>.</p></statement><answer>1</answer></exercise>""",
        files={"ext/line.svg": "<svg/>"},
    )
    assert all(x in said(second, "context") for x in ("17 m", "Sums commute.", "$$a = b$$"))
    assert said(second, "problem").endswith("in Figure 1.\nFigure 1")
    assert said(second, "solution") == "By the theorem “Sum” and Equation 1, 8.5 m."
    assert second.figures[0].files == (str(tmp_path.resolve() / "ext/line.svg"),)
    assert not second.holes and "Long" not in second.model_dump_json()
    assert third.holes == ("a link leads nowhere: gone",)


def test_a_picture_that_is_only_source_is_redrawn(tmp_path):
    (found,) = book(
        tmp_path,
        r"""<example><statement><p>Draw.</p></statement><solution>
        <image><latex-image label="made">\draw (0,0);</latex-image></image>
        <image><description>box</description><asymptote>+--+
        |  |
        +--+</asymptote></image></solution></example>""",
        files={"gen/latex-image/made.svg": "<svg/>"},
    )
    made, source = found.figures
    assert made.files and not made.markup
    assert "Asymptote:\n+--+" in source.markup and not (source.files or source.description)
    assert from_markup(source.markup) is None


def test_what_is_left_out_is_counted(tmp_path):
    (tmp_path / "secret.ptx").write_text(f"<exercise>{SOLVED}</exercise>")
    found = book(
        tmp_path / "book",
        rf"""<xi:include href="../../../secret.ptx"/><xi:include href="one.ptx"/>
        <xi:include href="bad.ptx"/><exercise><webwork source="Library/a.pg"/></exercise>
        <exercise component="web">{SOLVED}</exercise>
        <exercise><webwork><statement><p>Add <var name="$a"/>.</p></statement>
          <solution><p>So.</p></solution></webwork></exercise>
        <exercise component="print"><webwork><statement><p>Add 3 and 1.</p>
          <p><var name="$a" width="5"/></p></statement><solution><p>4</p></solution></webwork></exercise>
        <example><p><m>\loop</m></p></example>""",
        files={
            "source/parts/bad.ptx": "<p>",
            "source/draft.ptx": f"<chapter><exercise>{SOLVED}</exercise></chapter>",
        },
    )
    *faults, unfilled, blank, endless = found
    causes = "not in the book's", "itself", "well-formed", "drafts = true", "1 WeBWorK problem"
    assert all(cause in each.reason for cause, each in zip(causes, faults, strict=True))
    assert "variables" in unfilled.holes[0] and "without end" in endless.reason
    assert (said(blank, "problem"), blank.holes) == ("Add 3 and 1.", ())
    draft = read(tmp_path / "book", drafts=True)[-1]
    assert (kind_of(draft).name, draft.answer) == ("exercise", "4")
    with pytest.raises(InterleaveError, match="holds no PreTeXt book"):
        read(tmp_path / "book/publication")


@pytest.mark.parametrize(
    ("terms", "file", "expected"),
    [
        ("Under the GNU Free Documentation License, Version 1.3.", None, "share-alike"),
        (f"{BY} The second edition is under CC BY-NC-SA 4.0.", None, "non-commercial"),
        (BY, "Creative Commons Attribution-ShareAlike 4.0", "share-alike"),
        (BY, "GNU General Public License version 3", "open"),
        ("Ask the author.", "MIT License", "restricted"),
    ],
)
def test_the_stricter_licence_counts(tmp_path, terms, file, expected):
    (found,) = book(tmp_path, f"<exercise>{SOLVED}</exercise>", terms, file and {"LICENSE": file})
    assert licence_class(found.licence) == expected


def test_a_book_reads_alike_by_its_main_file_and_in_a_worker(tmp_path):
    found = book(tmp_path, f"<exercise>{SOLVED}</exercise>")
    (piece,) = sources.find(sources.parse_source(f"pretext:{tmp_path / 'source/main.ptx'}"))
    assert list(pickle.loads(pickle.dumps(piece)).parse()) == found
    (tmp_path / "project.ptx").unlink()
    assert read(tmp_path) == found


def test_a_catalogue_name_is_its_pinned_commit(tmp_path, monkeypatch):
    found, asked = book(tmp_path, f"<exercise>{SOLVED}</exercise>"), []
    monkeypatch.setattr("sources.git.checkout", lambda url: asked.append(url) or tmp_path)
    assert read("clp3") == found
    assert asked[0].startswith("https://github.com/arechnitzer/CLP3#f42be00")


def test_a_real_book():
    folder = Path(os.environ.get("INTERLEAVE_TEST_DATA", "absent"), "pretext/active-calculus")
    if not folder.is_dir():
        pytest.skip("needs INTERLEAVE_TEST_DATA")
    whole = [each for each in read(folder) if getattr(each, "holes", None) == ()]
    assert len(whole) > 300 and {each.licence for each in whole} == {"CC-BY-SA-4.0"}
    assert sum(bool(figure.files) for each in whole for figure in each.figures) > 200
