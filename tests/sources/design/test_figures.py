"""Pictures, their numbers, and what is said of diagrams that are drawn in text."""

import pytest

from sources.design import diagrams
from tests.sources.marks import needs_links


@pytest.mark.parametrize(
    "link",
    [
        "![](../img/a%20b.png)",
        '![](../img/a b.png?raw=true "Title")',
        "![](<../img/a b.png>)",
        "![](/img/a%20b.png)",
        "![](../Img/A%20b.PNG)",
        r"![](.\..\img\a b.png)",
        "![][a]\n\n[a]: ../img/a%20b.png",
        "<p align=center><img src='../img/a b.png', width='600'></p>",
        "![](https://github.com/someone/shop/raw/main/img/a%20b.png)",
        "![](https://raw.githubusercontent.com/someone/shop/main/img/a%20b.png)",
        '{{< figure src="/img/a b.png" >}}',
        "| Before |\n|---|\n| ![](../img/a%20b.png) |",
    ],
)
def test_link_forms(project, link):
    picture = project.write("img/a b.png")
    assert [each.files for each in project.document(link).figures] == [(str(picture),)]


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("https://example.org/a.png?token=hunter2", "remote"),
        ("https://github.com/someone/other/raw/main/design/a.png", "remote"),
        ("absent.png", "missing"),
        (r"C:\Users\hunter2\a.png", "author's disk"),
        ("../../outside.png", "leaves the repository"),
        pytest.param("linked.png", "leaves the repository", marks=needs_links),
        ("pointer.png", "LFS pointer"),
        ("../LICENSE", "not a picture"),
    ],
)
def test_a_picture_that_cannot_be_had_leaves_a_gap(project, target, cause):
    project.write("design/a.png")
    project.write("design/pointer.png", "version https://git-lfs.github.com/spec/v1\n")
    outside = project.write("../outside.png")
    if target == "linked.png":
        (project.folder / "design" / target).symlink_to(outside)
    document = project.document(f"![]({target})")
    gap = document.blocks[-1]
    assert (gap.kind, gap.figure, document.figures) == ("figure", None, ())
    assert cause in gap.text and document.warnings == (gap.text,)
    assert "hunter2" not in document.model_dump_json()


def test_mentions_agree_with_labels(project):
    project.write("design/a.png")
    document = project.document(
        "The parts are these:\n\n![image](a.png)\n\nSee fig. 2.1 and figure 2, not Figure 1.\n\n"
        "![Figure 1](absent.png)\n\n![](a.png)\n\n**Figure 2.** Reads\n\n"
        "![](a.png)\n\nFigure 2.1: Writes\n\n如图2所示。"
    )
    assert [(f.label, f.caption, f.description, f.cited_by) for f in document.figures] == [
        ("Figure 3", "", "", ()),
        ("Figure 2", "Reads", "", (4, 8)),
        ("Figure 4", "Writes", "", (4,)),
    ]
    assert document.blocks[4].text == "See Figure 4 and Figure 2, not Figure 1."
    assert document.blocks[8].text == "如 Figure 2 所示。"


def test_an_svg_gives_its_labels_and_no_entity(project):
    secret = project.write("../secret.txt", "hunter2")
    project.write(
        "design/a.svg",
        f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'
        '<svg xmlns="http://www.w3.org/2000/svg"><text>Cache &e;</text><text>Store</text></svg>',
    )
    assert project.document("![a.svg](a.svg)").figures[0].description == "Labels: Cache; Store."


@pytest.mark.parametrize(
    ("language", "markup", "description"),
    [
        (
            "mermaid",
            'graph LR\nA[In] & B --> C{"Hit?"} -- no --> D[(Store)]; C -.->|yes| A\nclass A x',
            "Flowchart: In → Hit?; B → Hit?; Hit? → Store (no); Hit? → In (yes).",
        ),
        (
            "mermaid",
            "stateDiagram-v2\n[*] --> Created\nCreated --> Paid: pay\nPaid --> [*]",
            "State diagram: start → Created; Created → Paid (pay); Paid → end.",
        ),
        (
            "mermaid",
            "sequenceDiagram\nactor u as User\nalt hit\nu->>+db: get\nelse\ndb--xu: no\nend",
            "Sequence diagram: [if hit]; User → db (get); [otherwise]; db → User (no); [end].",
        ),
        (
            "mermaid",
            "classDiagram\nStore <|-- Cache\nCache *-- Entry",
            "Class diagram: Cache → Store (is a kind of); Cache → Entry (has).",
        ),
        (
            "mermaid",
            'flowchart TD\nA["`Open\nfile`"]\nA\n--> B\n--> |yes| C',
            "Flowchart: Open file → B; B → C (yes).",
        ),
        (
            "mermaid",
            'flowchart TD\nA -->|"read|write"| B %% why\nB e1@--> C@{ shape: cyl, label: "Disk" }\n'
            'e1@{ animate: true }\nC--xD["a]b"]\nD ~~~ A\naccDescr {\nHidden words\n}',
            "Flowchart: A → B (read|write); B → Disk; Disk → a]b.",
        ),
        (
            "mermaid",
            "flowchart LR\nsubgraph s [Shop]\nA\nend\nB --> s\nC --> D ?? E",
            "Flowchart: B → Shop. Shop holds A. Part of its source could not be read.",
        ),
        (
            "mermaid",
            "stateDiagram\nA:::hot --> B\nnote left of A\nWaits\nend note",
            "State diagram: A → B; note: Waits.",
        ),
        (
            "mermaid",
            'C4Context\nPerson(u, "User")\nSystem_Boundary(b, "Shop") {\n'
            'SystemDb(c, "Cache, hot")\n}\n'
            'Rel(u, c, "Reads", "HTTP")\nUpdateRelStyle(u, c, $offsetY="5")',
            "C4 diagram: User → Cache, hot (Reads). Shop holds Cache, hot.",
        ),
        (
            "plantuml",
            '!include <C4/C4_Container>\nPerson_Ext(u, $label="User")\n'
            'Container(c, "Cache", "Go")\n'
            'Rel_Back(u, c, "Answers")\nBiRel_D(u, c, "Talks")\nLay_R(u, c)',
            "C4 diagram: Cache → User (Answers); User ↔ Cache (Talks).",
        ),
        (
            "mermaid",
            "architecture-beta\nservice a(server)[API]\nservice d(disk)[Disk]\na:R --> L:d",
            "Architecture diagram: API → Disk.",
        ),
        (
            "plantuml",
            ":User: --> (Read)\n(Read) -[hidden]-> (Write)\nlegend\nA --> B\nendlegend",
            "Component diagram: User → Read.",
        ),
        (
            "dot",
            'digraph { a [label=<<table><tr><td>In</td></tr></table>> image="a.png"]\n'
            'edge [label="x" + "y"] a -> b; a -> c [style=invis]; c [style=invis] }',
            "Directed graph: In → b (xy).",
        ),
        (
            "plantuml",
            '[-> u : in\nu -> "The cache" as c : get\nreturn row',
            "Sequence diagram: outside → u (in); u → The cache (get); return row.",
        ),
        ("plantuml", "@startmindmap\n* A\n** B\n*** C\n** D", "Mind map: A → B; B → C; A → D."),
        ("plantuml", 'Container(c,\n"Cache")\nc --> db : x', "C4 diagram: Cache → db (x)."),
        ("mermaid", 'block-beta\ncolumns 1\nblock\nA["In"]\nend\nA --> B', "Flowchart: In → B."),
        ("mermaid", "classDiagram\nLog~T~ o-- Entry", "Class diagram: Log → Entry (has)."),
        (
            "plantuml",
            "if (a)\n:read\nit all;\nendif\nif (b)\n:write;\nendif",
            "Activity diagram: [if (a)]; read it all; [endif]; [if (b)]; write; [endif].",
        ),
        (
            "plantuml",
            'title Figure 4: Reads\nnote over "A"\nIt is "cold"\nend note\n'
            "loop #FFC twice\nA -> B: <color red>get</color>\nend",
            'Sequence diagram “Reads”: note: It is "cold"; [loop twice]; A → B (get); [end].',
        ),
        (
            "plantuml",
            '@startuml\nparticipant "The store" as S\nC -> S : get\nC <-- S : value\n@enduml',
            "Sequence diagram: C → The store (get); The store → C (value).",
        ),
        (
            "dot",
            'digraph { a [label="In"]; // a -> z\n a -> {b c} [label=x]; b -> c [dir=back] }',
            "Directed graph: In → b (x); In → c (x); c → b.",
        ),
        (
            "d2",
            "app: App {\n  c: Cache\n}\napp.c <- db: fill {style.animated: true}",
            "Diagram: db → Cache (fill). App holds Cache.",
        ),
        (
            "art",
            "+---+    +------+\n| A |--->| 缓存 |\n+---+    +------+\n  ^         |\n  +---------+",
            "Text diagram whose arrows include: A → 缓存; 缓存 → A.",
        ),
    ],
)
def test_descriptions(language, markup, description):
    assert diagrams.describe(markup, language) == description


@pytest.mark.parametrize(
    "text",
    [
        "src\n├── a.py\n├── b\n│   └── c.py\n└── d.py",
        "+---+---+\n| a | b |\n+---+---+\n| 1 | 2 |\n+---+---+",
        "if (a || b) {\n  p->next = q--;\n}",
        "<!-- a -->\n<!-- b -->\n<!-- c -->",
    ],
)
def test_trees_tables_and_code_are_not_art(text):
    assert diagrams.language_of(text, "") is None


def test_a_design_with_no_figure_comes_whole(project):
    document = project.document("A miss asks the store.\n\nA hit does not.")
    assert [block.text for block in document.blocks[2:]] == [
        "A miss asks the store.",
        "A hit does not.",
    ]
    assert (document.figures, document.holes) == ((), ())
