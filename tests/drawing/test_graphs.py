import tomllib
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from interleave.drawing import SpecError
from interleave.drawing.graphs import GraphSpec, draw_graph, graph_labels
from interleave.drawing.graphs.skeleton import skeleton
from interleave.drawing.graphs.stages import sketched
from schemas.diagrams.dot import read_dot
from schemas.diagrams.mermaid import read_mermaid
from schemas.diagrams.network import Network

WRITTEN = tomllib.loads(Path(__file__).with_name("graph_specs.toml").read_text("utf-8"))["graph"]
SPECS = {each.pop("name"): GraphSpec(kind="graph", **each) for each in WRITTEN}


def graph(source, *highlight, extends=False):
    return GraphSpec(kind="graph", source=source, highlight=highlight, extends=extends)


def earlier(name):
    return list(SPECS.values())[: list(SPECS).index(name)]


def places(spec, before=()):
    parts, _ = sketched(spec, before)
    return [(label.text, *label.centre) for part in parts for label in part.labels]


def read(reader, source):
    reader(source, network := Network())
    return network


def edges(network):
    return [(e.tail.node, e.head.node, e.attributes.get("label", "")) for e in network.edges]


def is_red(image):
    pixels = np.asarray(image).astype(int)
    return pixels[..., 0] - pixels[..., 2] > 100


@pytest.mark.parametrize("name", SPECS)
def test_written_graphs_are_drawn_whole(name):
    inked = np.asarray(draw_graph(SPECS[name], earlier(name)).convert("L")) < 250
    assert inked.mean() > 0.01
    assert inked.sum() == inked[8:-8, 8:-8].sum()


@pytest.mark.parametrize("name", [name for name, spec in SPECS.items() if spec.extends])
def test_an_addition_leaves_the_rest_in_place(name):
    *older, base = earlier(name)
    assert set(places(base, older)) <= set(places(SPECS[name], earlier(name)))
    before, after = draw_graph(base, older), draw_graph(SPECS[name], earlier(name))
    kept = after.crop((0, 0, *before.size))
    dark = np.asarray(before.convert("L")) < 60
    assert ((np.asarray(kept.convert("L")) < 128) | is_red(kept))[dark].mean() > 0.97
    assert is_red(after).any()


def test_children_stand_in_the_order_of_their_edges_about_their_parent():
    x = {text: x for text, x, _ in places(graph("graph { z; y; top -- y; top -- z; z -- w }"))}
    assert x["y"] < x["top"] < x["z"] == pytest.approx(x["w"])
    assert x["top"] == pytest.approx((x["y"] + x["z"]) / 2)


def test_an_addition_can_relabel_and_may_repeat_the_whole_graph():
    base = graph("digraph { a -> b [label=go] }")
    again = graph('digraph { a -> b [label=go]; b [label="a far longer name"] }', extends=True)
    assert sorted(text for text, *_ in places(again, [base])) == ["a", "a far longer name", "go"]
    assert graph_labels(again, [base]) == ["a far longer name"]


def test_an_addition_can_enclose_nodes_but_not_strangers():
    base = graph("digraph { a -> b -> c }")
    draw_graph(graph("digraph { subgraph cluster_x { a; b } }", extends=True), [base])
    with pytest.raises(SpecError, match="only its own"):
        draw_graph(graph("digraph { subgraph cluster_x { a; c } }", extends=True), [base])


def test_dot_is_read_as_graphviz_reads_it():
    network = read(
        read_dot,
        r"""/* c */ strict DiGraph "g" { edge [label=x] // d
        a, b -> {c; "d e"} -> -1.5 [label="one\ntwo $\nu \leq \rho$"]
        { edge [label=y] a -> a } b:s -> a; c [label=<<b>1</b> &lt; 2<br/>3>] }""",
    )
    label = "one\ntwo $\\nu \\leq \\rho$"
    pairs = [("a", "c"), ("a", "d e"), ("b", "c"), ("b", "d e"), ("c", "-1.5"), ("d e", "-1.5")]
    assert edges(network) == [*((*p, label) for p in pairs), ("a", "a", "y"), ("b", "a", "x")]
    assert network.nodes["c"]["label"] == "1 < 2\n3"


def test_mermaid_links_shapes_and_groups():
    network = read(
        read_mermaid,
        """graph LR; a-->b
        subgraph g [Group]
          b(("B (x)")) -. maybe .-> c & d-e
        end
        f <== "1.5" ==> g""",
    )
    assert edges(network) == [
        ("a", "b", ""),
        ("b", "c", "maybe"),
        ("b", "d-e", "maybe"),
        ("f", "b", "1.5"),
    ]
    assert [each.attributes["style"] for each in network.edges] == ["", "dashed", "dashed", "bold"]
    assert network.edges[-1].attributes["lhead"] == "g"
    assert network.nodes["b"] == {"shape": "circle", "label": "B (x)"}


@pytest.mark.parametrize(
    ("source", "labels"),
    [
        ("flowchart TD\nclick[Press] --> direction\nclick click callback", ["Press", "direction"]),
        ("flowchart TD\na[/api] --> b[/in/] o--o c[/out\\]", ["/api", "in", "out"]),
        ('sequenceDiagram\na->>b: say</br>"hi"', ["a", "b", 'say\n"hi"']),
        ('flowchart TD\na["fa:fa-user User"]', ["User"]),
        ('stateDiagram-v2\nstate "Idle" as s\ns : entry\ns : exit\ns', ["Idle\nentry\nexit"]),
        ("sequenceDiagram\na->>b: one;\nb->>a: 1 #lt;", ["a", "b", "one", "1 <"]),
        (r'digraph { "two\nlines" -> b; b [label="C:\\new"] }', ["two\nlines", "C:\\new"]),
    ],
)
def test_every_label_is_drawn_as_its_language_means_it(source, labels):
    assert [text for text, *_ in places(graph(source))] == labels


def test_a_tree_keeps_the_heads_that_its_edges_ask_for():
    def heads(kind):
        parts, _ = sketched(graph(f"digraph {{ a -> b [arrowhead={kind}] }}"), [])
        (edge,) = (part for part in parts if "a -> b" in part.names)
        return [stroke.fill for stroke in edge.strokes[1:]]

    assert heads("none") == [] and heads("odiamond") == ["white"] != heads("normal")
    with pytest.raises(SpecError, match="arrowhead of b -> a"):
        addition = graph("digraph { b -> a [arrowhead=tee] }", extends=True)
        draw_graph(addition, [graph("digraph { a -> b }")])


@pytest.mark.parametrize(
    ("source", "fault"),
    [
        ('digraph { a [image="a.png"] }', "cannot show a file"),
        ('digraph { node ["shapefile"="a.ps"] a }', "cannot show a file"),
        ('digraph { a ["ima" + "ge"="a.png"] }', "not allowed"),
        ("digraph { a [shape=epsf] }", "shape epsf"),
        ('digraph { a [label=<<IMG SRC="a.png"/>>] }', "HTML"),
        ("flowchart LR\na[\"<img src='a.png'>\"]", "HTML"),
        ('flowchart LR\na@{ img: "a.png" }', "not drawn"),
        ("digraph { a -> }", "expected a name"),
        ("digraph { }", "no nodes"),
        ("digraph {" + "{" * 500, "nested"),
        ("digraph {" + " ".join(f"n{n}" for n in range(99)) + "}", "over 80 nodes"),
        ("digraph {" + "->".join(f"n{n}" for n in range(60)) + "}", "too large to read"),
        ("digraph { a [label=שלום] }", "no font"),
        ('digraph { a [xlabel="a very long remark beside it"]; b; c }', "lies on"),
        ('pie\n"a": 1', "must begin"),
        ("sequenceDiagram\nloop\na->>b: x", "has no `end`"),
        ("sequenceDiagram\na => b", "invalid"),
    ],
)
def test_faults_are_named(source, fault):
    with pytest.raises(SpecError, match=fault):
        draw_graph(graph(source), [])


def test_a_highlight_must_exist_and_an_addition_needs_a_base():
    with pytest.raises(SpecError, match=r"`b -> a`.*a -> b"):
        draw_graph(graph("digraph { a -> b }", "b -> a"), [])
    with pytest.raises(SpecError, match="no earlier graph"):
        draw_graph(graph("", extends=True), [])


def test_none_of_a_specs_words_reach_graphviz():
    keys = "label URL fontname fontpath stylesheet color style rank rankdir dir arrowhead pos lhead"
    stated = " ".join(f'{key}="secret"' for key in keys.split())
    source = f"digraph {{ graph [{stated}] subgraph cluster_secret {{ graph [{stated}] "
    source += f"secret [{stated}] }} secret -> b [{stated}] }}"
    assert "secret" not in skeleton(read(read_dot, source), "", has_labels=True)


_DOT = 'a b "c d" -> -> -- ; { } subgraph cluster_x [label=x] [shape=record] [style=invis] :n ] = "'
_FLOW = "a b c[x] d((y)) --> --> -.-> ---|z| & \n \n ; subgraph end [*] : state { }"
_ROWS = "a->>b:x|b-->>-a:y|a->>+c:z|c->>c:w|loop k|else|end|end|Note over a,b:n|Note left of c:m"


def _soup(header, words, glue, footer=""):
    return st.lists(st.sampled_from(words), max_size=9).map(
        lambda chosen: header + glue.join(chosen) + footer
    )


@settings(max_examples=150)
@given(
    st.one_of(
        st.lists(each, min_size=1, max_size=2)
        for each in (
            _soup("digraph { a -> b ", _DOT.split(), " ", "}"),
            _soup("flowchart TD\n", _FLOW.split(" "), " "),
            _soup("stateDiagram-v2\n", _FLOW.split(" "), " "),
            _soup("sequenceDiagram\n", _ROWS.split("|"), "\n"),
        )
    )
)
def test_any_source_is_drawn_or_refused(sources):
    specs = [graph(source, extends=bool(place)) for place, source in enumerate(sources)]
    try:
        image = draw_graph(specs[-1], specs[:-1])
    except SpecError as error:
        assert str(error)
    else:
        assert image.convert("L").getextrema()[0] < 200
