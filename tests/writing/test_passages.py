"""Cutting papers and designs."""

from hypothesis import given
from hypothesis import strategies as st

from interleave.writing.passages import passages
from schemas.document import Block, Figure
from tests.writing.made import document

BODIES = st.lists(st.sampled_from(["heading", "figure", "lost", 40, 300, 900]), max_size=40)


def long_document(body, form):
    blocks, figures = [Block(kind="text", text="It works.", part="problem")], []
    for at, each in enumerate(body):
        if each == "heading":
            blocks.append(Block(kind="heading", text=f"Part {at}", part="solution", level=1))
        elif isinstance(each, int):
            blocks.append(Block(kind="text", text=f"{at} ".ljust(each, "x"), part="solution"))
        else:
            files = ("plot.png",) * (each == "figure")
            figures.append(Figure(id=str(at), label=f"Figure {len(figures) + 1}", files=files))
            label = figures[-1].label
            blocks.append(Block(kind="figure", text=label, part="solution", figure=str(at)))
    return document(*blocks, figures=tuple(figures), form=form, title="A study")


def body_of(passage):
    return [b.text for b in passage.blocks if b.part == "solution" and b.kind != "heading"]


@given(BODIES, st.integers(1000, 4000))
def test_a_design_is_cut_without_loss_whether_or_not_it_has_figures(body, size):
    design = long_document(body, "design")
    cut = passages(design, size)
    assert [text for each in cut for text in body_of(each)] == body_of(design)
    assert all(len("".join(body_of(each))) <= size and not each.holes for each in cut)


@given(BODIES, st.integers(1000, 4000))
def test_each_real_figure_of_a_paper_is_in_one_diary(body, size):
    paper = long_document(body, "paper")
    cut = passages(paper, size)
    if "figure" not in body:
        assert [each.holes[0][:9] for each in cut] == ["no figure"]
        return
    assert [f.id for each in cut for f in each.figures] == [f.id for f in paper.figures if f.files]
    assert all(len("".join(body_of(each))) <= size for each in cut)
    assert all(each.blocks[0].part == "background" for each in cut)
    assert ("lost" in body) == any("lack of a picture" in each for each in cut[0].warnings)


def test_a_floating_figure_joins_the_text_and_the_table_that_it_is_discussed_with():
    texts = ["Method", "x" * 3000, "Results", "Figure 1 and Table 1 agree.", "Appendix"]
    kinds = ["heading", "text", "heading", "text", "heading"]
    blocks = [
        Block(kind=kind, text=text, part="solution", level=1)
        for kind, text in zip(kinds, texts, strict=True)
    ]
    blocks.append(Block(kind="table", text="Table 1: Errors\n| 3 |", part="solution"))
    blocks.append(Block(kind="figure", text="Figure 1", part="solution", figure="f"))
    figure = Figure(id="f", label="Figure 1", files=("plot.png",), cited_by=(3,))
    (diary,) = passages(document(*blocks, figures=(figure,), form="paper"), 12_000)
    assert body_of(diary) == ["Figure 1 and Table 1 agree.", "Figure 1", "Table 1: Errors\n| 3 |"]
