"""Each markup format, from a file to blocks."""

import pytest


def kinds_and_texts(document):
    return [(block.kind, block.text) for block in document.blocks]


def test_markdown_becomes_plain_text(project):
    assert project.body(
        "\x1b[32mA\x1b[0m **bold** [link](https://example.org),"
        " `$PATH`, <name> and $5. <!-- hidden -->\n"
        "Set $HOME/$USER when $x^2$ grows.\n\n"
        "1. One\n   - Inner\n2. Two\n\n   ```sh\n   echo  $a <b>\n   ```\n3. Three\n\n"
        "| Key | Use |\n|---|---|\n| `a` | x \\| y |\n\n$$\na < b\n$$\n\n缓存保存\n最近的结果。"
    ) == [
        ("text", r"A bold link, `$PATH`, <name> and \$5. Set \$HOME/\$USER when $x^2$ grows."),
        ("list", "1. One\n  - Inner\n2. Two"),
        ("code", "echo  $a <b>"),
        ("list", "3. Three"),
        ("table", "| Key | Use |\n| --- | --- |\n| `a` | x \\| y |"),
        ("formula", "$$a < b$$"),
        ("text", "缓存保存最近的结果。"),
    ]


def test_boilerplate_goes_and_the_header_is_credited(project):
    document = project.parse(
        "# Cache\n\n[![build](https://img.shields.io/x.svg)](https://ci.example)\n\n"
        "- Author: Ada Byron <ada@example.org>\n- Status: Draft\n\n"
        "- [Summary](#summary)\n- [Design](#design)\n\n<!--\nFill this in.\n\nAnd this.\n-->\n\n"
        "## Release Signoff Checklist\n\n- [ ] Approved\n\n## Summary\n\nIt caches.\n\n"
        "## Risks\n\nN/A\n\n## Design\n\n### Keys\n\nKeys are hashed.\n\n![](img/shop-logo.png)\n"
    )
    assert [(b.part, b.level, b.text) for b in document.blocks] == [
        ("problem", None, "It caches."),
        ("solution", 1, "Design"),
        ("solution", 2, "Keys"),
        ("solution", None, "Keys are hashed."),
    ]
    assert document.attribution == "“Cache”, Ada Byron, shop. Licence: MIT."
    assert document.warnings == ()


def test_mdx(project):
    picture = project.write("design/flow.png")
    document = project.parse(
        "---\ntitle: Cache\n---\n\nimport flow from './flow.png';\n\nIt caches. {/* note */}\n\n"
        '<Tabs\n  items={["a"]}\n>\n\n    Inside a tab.\n\n</Tabs>\n\n'
        '<Image src={flow} alt="Reads go through the cache" />\n\n:::note\nMind it.\n:::\n',
        ".mdx",
    )
    assert [b.text for b in document.blocks] == [
        "It caches.",
        "Inside a tab.",
        "Figure 1",
        "Mind it.",
    ]
    assert (document.title, document.figures[0].files) == ("Cache", (str(picture),))


def test_restructured_text(project):
    project.write("design/flow.png")
    project.write("design/parts.dot", "digraph { a -> b }")
    document = project.parse(
        "PEP: 9\nTitle: Cache\nAuthor: Ada <a@example.org>\n\nAbstract\n========\n\n"
        "See :pep:`8`, :py:class:`~Store` and `this <https://example.org>`_.\n\n"
        "Design\n======\n\n.. a comment\n\n.. code-block:: python\n   :linenos:\n\n   x = 1\n\n"
        ".. figure:: flow.png\n\n   The flow.\n\n.. graphviz:: parts.dot\n\n"
        ".. versionadded:: 2\n\n   Keys are hashed.\n\n"
        "Copyright\n=========\n\nThis document is placed in the public domain.\n",
        ".rst",
    )
    assert kinds_and_texts(document) == [
        ("text", "See PEP 8, `Store` and this."),
        ("heading", "Design"),
        ("code", "x = 1"),
        ("figure", "Figure 1"),
        ("figure", "Figure 2"),
        ("text", "Keys are hashed."),
    ]
    assert (document.title, document.licence) == ("PEP 9: Cache", "CC0-1.0")
    assert document.figures[0].caption == "The flow."
    assert document.figures[1].description == "Directed graph: a → b."


def test_asciidoc(project):
    project.write("design/img/flow.png")
    document = project.parse(
        "= Cache\n:imagesdir: img\n:store: Redis\n\n== Abstract\n\n// note\n"
        "It *shields* {store}, as link:https://example.org[this] says.\n\n== Design\n\n"
        ". One\n** Inner\n. Two\n\n[source,go]\n----\nx := 1\n----\n\n"
        ".The flow\nimage::flow.png[Reads go through, 300]\n\n"
        '[cols="1,1"]\n|===\n| Key\n| Use\n| a\n| b\n|===\n\n[plantuml]\n....\nA -> B: hi\n....\n',
        ".adoc",
    )
    assert kinds_and_texts(document) == [
        ("text", "It shields Redis, as this says."),
        ("heading", "Design"),
        ("list", "1. One\n  - Inner\n2. Two"),
        ("code", "x := 1"),
        ("figure", "Figure 1"),
        ("table", "| Key | Use |\n| --- | --- |\n| a | b |"),
        ("figure", "Figure 2"),
    ]
    assert [(each.caption, each.description) for each in document.figures] == [
        ("The flow", "Reads go through"),
        ("", "Sequence diagram: A → B (hi)."),
    ]


def test_asciidoc_shows_only_what_its_conditions_allow(project):
    document = project.parse(
        "= Cache\n:public:\n:draft:\n:draft!:\n\nifdef::internal,draft[]\nSecret.\n"
        "ifndef::other[]\nSecret too.\nendif::[]\nendif::[]\nifndef::internal[It caches.]\n\n"
        "ifdef::public+draft[Secret.]\nifdef::public[]\nKeys are hashed.\nendif::public[]\n",
        ".adoc",
    )
    assert [block.text for block in document.blocks] == ["It caches.", "Keys are hashed."]


@pytest.mark.parametrize(
    ("suffix", "table"),
    [
        (".adoc", "|===\n.2+| a 2+| b\n| 1 | 2\n|==="),
        (".md", "<table><tr><td rowspan=2>a<td colspan=2>b<tr><td>1<td>2</table>"),
        (".rst", "+---+-------+\n| a | b     |\n|   +---+---+\n|   | 1 | 2 |\n+---+---+---+"),
    ],
)
def test_a_cell_that_spans_moves_no_other(project, suffix, table):
    text = project.parse(f"It caches.\n\n{table}\n", suffix).blocks[-1].text
    assert text == "| a | b | b |\n| --- | --- | --- |\n| a | 1 | 2 |"


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".md", "---\ntitle: Cache\n---\n\nIt caches.\n\n```\na\n  b\n```\n"),
        (".rst", "PEP: 9\nTitle: Cache\n\nIt caches::\n\n  a\n    b\n"),
        (".adoc", "= Cache\n\nIt caches.\n\n----\na\n  b\n----\n"),
    ],
)
def test_how_a_file_is_saved_changes_nothing(project, suffix, text):
    clean = project.parse(text, suffix)
    assert clean.blocks[-1].text == "a\n  b"
    for encoding in ("utf-8-sig", "utf-16"):
        assert project.parse(text.replace("\n", "\r\n").encode(encoding), suffix) == clean


@pytest.mark.parametrize(
    "opening",
    [
        '---\nFeature Name: "Cache"\nStart Date: 2024\nAuthor: "Ada <ada@example.org>"\n---\n',
        "---\ntitle: Cache\nauthor: Ada\nreviewer: @bob\n---\n",
        "#\xa0Cache\n\nAuthor: Ada\n",
        "##### [Issue 4]\n\n# Cache\n\nAuthor: Ada\n",
        "# Cache\n\n[comment]: # Name it.\n[a]: ../a page.md\n\nAuthor: Ada\n",
    ],
)
def test_loosely_written_headers(project, opening):
    document = project.parse(f"{opening}\n## Summary\n\nIt caches.\n")
    assert document.attribution == "“Cache”, Ada, shop. Licence: MIT."
    assert kinds_and_texts(document) == [("text", "It caches.")]
