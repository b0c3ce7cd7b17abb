"""Markup that only a site generator reads, and words that look like markup."""

import pytest

from tests.sources.design.conftest import SUMMARY

HEAD = "Cache\n=====\n\nIt keeps answers.\n\nDesign\n------\n\n"


@pytest.mark.parametrize("suffix", [".md", ".mdx"])
@pytest.mark.parametrize(
    "text",
    [
        "Run SELECT * FROM <table> to see it.",
        "Run DROP <table name> and GET /<code>/<s> first.",
        "Each <p> and <li> and <source> counts, if a<b and c>d.",
        "<script> is the file to run.",
        "<table> names it, and <pre> comes before.",
    ],
)
def test_an_unquoted_placeholder_is_a_word(project, text, suffix):
    later = "Second <b>paragraph</b>.\n\n| a |\n|---|\n| b |"
    document = project.parse(f"# Cache\n\n{SUMMARY}## Design\n\n{text}\n\n{later}\n", suffix)
    assert [block.text for block in document.blocks[2:4]] == [text, "Second paragraph."]


def test_a_table_that_is_never_closed_loses_nothing(project):
    assert project.body("<table>\n\nFirst.\n\nSecond.") == [("text", "First."), ("text", "Second.")]


@pytest.mark.parametrize("suffix", [".md", ".mdx"])
@pytest.mark.parametrize(
    "tag",
    [
        """<img src={require('./a.png').default} alt="A request > a reply" />""",
        """<img src="./a.png" style={{width: 300}} alt='A request > a reply' />""",
        """<img\n  src={useBaseUrl(`/design/a.png`)}\n  alt={"A request > a reply"}\n/>""",
        """<div style={{padding: 4}}><img src={flow} alt="A request > a reply"/></div>""",
        """```{figure} a.png\n:alt: A request > a reply\n```""",
    ],
)
def test_pictures_in_jsx_and_directives(project, tag, suffix):
    file = project.write("design/a.png")
    text = f"# Cache\n\n{SUMMARY}## Design\n\n{tag}\n\nimport flow from './a.png';\n"
    document = project.parse(text, suffix)
    [figure] = document.figures
    assert (figure.files, figure.description) == ((str(file),), "A request > a reply")
    assert not any("{" in block.text for block in document.blocks)


@pytest.mark.parametrize(
    ("role", "words"),
    [
        (":numref:`path`", "Figure 2"),
        (":numref:`Fig. %s <path>`", "Figure 2"),
        (":numref:`Figure {number} ({name}) <Path>`", "Figure 2 (The path)"),
        (":numref:`first`", "Figure 1"),
        (":numref:`states`", "Figure 3"),
        (":ref:`path`", "“The path”"),
        (":numref:`sizes`", "“Sizes”"),
        (":ref:`the sizes <sizes>`", "the sizes"),
    ],
)
def test_sphinx_references_read_as_printed(project, role, words):
    project.write("design/a.png")
    document = project.parse(
        f"{HEAD}See {role} now.\n\n.. image:: a.png\n\n"
        ".. figure:: a.png\n   :name: first\n\n   The parts\n\n"
        ".. _path:\n\n.. figure:: a.png\n\n   The path\n\n"
        ".. _states:\n\n.. graphviz::\n   :caption: The states\n\n   digraph { a -> b }\n\n"
        ".. _sizes:\n\nSizes\n-----\n\nSmall.\n",
        ".rst",
    )
    assert document.blocks[2].text == f"See {words} now."
    if words.startswith("Figure 2"):
        assert [each.caption for each in document.figures if each.label == "Figure 2"] == [
            "The path"
        ]


def test_an_asciidoc_reference_names_its_figure(project):
    project.write("design/a.png")
    figures = ".The parts\nimage::a.png[]\n\n[#path]\n.The path\nimage::a.png[]\n"
    document = project.parse(f"= Cache\n\nSee <<path>> now.\n\n{figures}", ".adoc")
    assert document.blocks[0].text == "See Figure 2 now."
    assert (document.figures[1].label, document.figures[1].caption) == ("Figure 2", "The path")


@pytest.mark.parametrize(
    ("settings", "file"),
    [
        ("doc/source/conf.py", "doc/source/img/a.png"),
        ("site/docusaurus.config.js", "site/static/img/a.png"),
        ("manual/mkdocs.yml", "manual/docs/img/a.png"),
    ],
)
def test_a_rooted_path_starts_at_the_site(project, settings, file):
    project.write(settings, "")
    picture = project.write(file)
    assert project.document("![](/img/a.png)").figures[0].files == (str(picture),)
