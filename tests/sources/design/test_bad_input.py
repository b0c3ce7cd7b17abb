"""A bad file costs one document, and no file breaks the rules that chains rely on."""

import re

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from schemas.document import Document
from sources.design import diagrams
from tests.sources.marks import needs_links

DOUBLING = "".join(f".. |a{n + 1}| replace:: |a{n}| |a{n}|\n" for n in range(40))
SIGNS = (
    "# ## = == ---- ==== ``` ```mermaid ```dot ```d2 |=== | - * . .. :: 1. > $ $$ ` [a](#) [a]()"
    " <!-- --> <table> <td> <li> <ul> </ul> <pre> <figure> <figcaption> <h2> <a <img <Tabs"
    ' graph stateDiagram sequenceDiagram subgraph end -> { } [ ] ( ) : ; & " \\ +--+ v ^'
    " word 图1 Summary Author: ![](a.png) ![x](b.png) image::a.png[]"
)
SPACES = [" ", "    ", "\n", "\x0c", "\n\n"]
FRAGMENTS = [*SIGNS.split(), *SPACES * 5, "Figure 2", "\n.. image:: a.png\n"]
markup = st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.rst", "Text.\n\n.. include:: ../../secret.txt\n", "`include` directive"),
        ("a.rst", ".. note::\n\n   .. literalinclude:: a.rst\n", "`literalinclude` directive"),
        ("a.rst", ".. raw:: html\n   :file: ../../secret.txt\n", "`raw` directive"),
        ("a.rst", ".. csv-table::\n   :file: ../../secret.txt\n", "`csv-table` directive"),
        ("a.rst", f"|a40|\n\n.. |a0| replace:: ha\n{DOUBLING}", "substitution"),
        ("a.adoc", "Text.\n\ninclude::../../secret.txt[]\n", "`include` directive"),
        ("a.adoc", ":a: ha\n" + ":a: {a}{a}\n" * 60, "attributes expand"),
        ("a.md", "version https://git-lfs.github.com/spec/v1\n", "LFS pointer"),
        ("a.md", "缓存".encode("gbk"), "not UTF-8"),
        ("a.md", "", "no prose"),
        ("a.docx", "PK", "format is not read"),
        ("a.md", "![" * 50_000, "nested too deeply"),
        ("a.md", "word " * 300_000, "larger than 1 MB"),
        ("a.md", "> " * 500 + "deep", "nested too deeply"),
        ("a.md", "<div>" * 5000 + "deep", "nested too deeply"),
        pytest.param("a.md", None, "links out of the repository", marks=needs_links),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_and_the_run_goes_on(project, name, content, cause):
    secret = project.write("../secret.txt", "hunter2")
    project.design("It caches.")
    if content is None:
        (project.folder / "design" / name).symlink_to(secret)
    else:
        project.write(f"design/{name}", content)
    bad, good = project.read()
    assert bad.reason.startswith(f"design/{name}: ") and cause in bad.reason
    assert isinstance(good, Document)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(text=markup, suffix=st.sampled_from([".md", ".mdx", ".rst", ".adoc"]))
def test_any_markup_gives_a_sound_document(project, text, suffix):
    project.write("design/a.png")
    result = project.parse(text, suffix)
    if not isinstance(result, Document):
        assert not re.search(r"\w+Error", result.reason)
        return
    placed = [(block.figure, block.text) for block in result.blocks if block.figure]
    assert placed == [(figure.id, figure.label) for figure in result.figures]
    assert len(set(placed)) == len(placed)
    assert all(block.text.strip() for block in result.blocks)
    assert any(block.part == "problem" for block in result.blocks)
    for figure in result.figures:
        assert bool(figure.files) != bool(figure.markup)
        assert all(result.blocks[i].kind in ("text", "list", "table") for i in figure.cited_by)


@given(text=markup, opening=st.sampled_from(["", "graph\n", "sequenceDiagram\n", "digraph {"]))
def test_any_diagram_source_gives_one_line(text, opening):
    for language in set(diagrams.LANGUAGES.values()):
        assert len(diagrams.describe(opening + text, language).splitlines()) == 1


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(code=st.text("ab <>&$*_\\\t\n\"'图", min_size=1).filter(lambda s: s == s.strip()))
@example(code="$")
def test_code_stays_verbatim(project, code):
    assert project.body(f"```python\n{code}\n```") == [("code", code)]
