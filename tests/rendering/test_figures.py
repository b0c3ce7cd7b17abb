import pymupdf
import pytest
from PIL import Image, ImageChops

from interleave.drawing.art import draw_art, is_art
from schemas.document import Figure
from tests.rendering.runs import (
    TREE,
    causes,
    chain,
    figure,
    picture,
    render,
    stored,
    write_run,
    writer,
)

SVG = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 6">'
    '<circle cx="4.5" cy="3" r="2" fill="red"/>{}</svg>'
)
ART = "+-----+     +-----+\n| 请求 | --> | out |\n+-----+     +-----+"


def markup(text):
    return Figure(id="f", label="Figure 1", markup=text)


def test_files_of_every_kind_become_pngs_on_white_without_a_model(tmp_path):
    with pymupdf.open() as pdf:
        pdf.new_page(width=90, height=60).draw_circle((45, 30), 20, fill=(1, 0, 0))
        pdf.save(tmp_path / "a.pdf")
    (tmp_path / "图 b.svg").write_text(SVG.format(""))
    files = [tmp_path / "a.pdf", tmp_path / "图 b.svg", picture(tmp_path / "c.png")]
    panels = figure(files[2], picture(tmp_path / "d.png", "blue"))
    run = write_run(tmp_path / "run", chain("kinds", *map(figure, files)), chain("panels", panels))

    summary = render(run)

    assert (summary.made, summary.spent.requests) == ({"file": 4}, 0)
    for image in (Image.open(each.path) for each in stored(run)["kinds"]):
        assert (image.format, image.getpixel((2, 2))) == ("PNG", (255, 255, 255))
        assert image.getpixel((image.width // 2, image.height // 2)) == (255, 0, 0)
    both = Image.open(stored(run)["panels"][0].path)
    assert [both.getpixel((x, 80)) for x in (120, both.width - 120)] == [(255, 0, 0), (0, 0, 255)]


@pytest.mark.parametrize(
    ("harm", "cause"),
    [(lambda path: path.unlink(), "missing"), (lambda path: picture(path, "blue"), "changed")],
)
def test_a_lost_figure_costs_no_tokens_and_can_come_back(tmp_path, harm, cause):
    path = picture(tmp_path / "a.png")
    run = write_run(tmp_path / "run", chain("one", "A tree.", figure(path)))
    harm(path)
    with writer(TREE) as server:
        summary = render(run, server)
        assert (causes(summary), summary.not_tried) == ({f"source/{cause}": 1}, 1)
        assert str(path) in summary.causes[0].example
        assert not server.requests
        picture(path)
        assert render(run, server).complete == 1


@pytest.mark.parametrize("text", ["version 1", SVG.format("<foreignObject><img/></foreignObject>")])
def test_a_file_that_cannot_be_shown_whole_fails_alone(tmp_path, text):
    (bad := tmp_path / "a.svg").write_text(text)
    good = figure(picture(tmp_path / "b.png"))
    summary = render(write_run(tmp_path / "run", chain("bad", figure(bad)), chain("good", good)))
    assert (summary.complete, causes(summary)) == (1, {"source/unreadable": 1})


def test_a_new_run_with_another_figure_drops_the_old_picture(tmp_path):
    run = write_run(tmp_path / "run", chain("one", figure(picture(tmp_path / "a.png"))))
    render(run)
    write_run(run, chain("one", figure(picture(tmp_path / "a.png", "blue"))))
    assert stored(run) == {"one": []}


def test_a_figure_without_a_file_is_drawn_only_on_request(tmp_path):
    run = write_run(tmp_path, chain("one", figure()))
    with writer(TREE) as server:
        assert causes(render(run, server)) == {"source/no-file": 1}
        assert render(run, server, render={"draw_missing": True}).made == {"spec": 1}


def test_diagram_text_needs_the_model_only_if_we_cannot_read_it(tmp_path):
    direct = ["flowchart LR\na --> b", "digraph { a -> b }", "sequenceDiagram\na->>b: hi", ART]
    other = "@startuml\n[12] --> [3]\n@enduml"
    run = write_run(tmp_path, chain("direct", *map(markup, direct)), chain("uml", markup(other)))
    with writer(TREE) as server:
        assert render(run, server).made == {"markup": 4, "spec": 1}
    [request] = server.requests
    assert other in request["messages"][-1]["content"]


def test_a_step_can_highlight_the_sources_diagram(tmp_path):
    source = markup("flowchart LR\na[port 8080] --> b")
    run = write_run(tmp_path, chain("one", source, "The same, with b marked."))
    with writer({"kind": "graph", "extends": True, "source": "", "highlight": ["b"]}) as server:
        render(run, server)
    before, after = (Image.open(each.path) for each in stored(run)["one"])
    assert ImageChops.difference(before, after).getbbox()[0] > before.width / 2


@pytest.mark.parametrize("header", ["---\ntitle: t\n---\nstateDiagram-v2", "classDiagram", ""])
def test_a_diagram_language_is_never_shown_as_text(header):
    assert not is_art(header + "\n  a --> b\n  b --> c\n  c --> a\n  a <--> a")


def test_art_keeps_its_columns():
    assert draw_art("请求|").size == draw_art("abcd|").size
    column = draw_art("│\n│\n│").convert("L")
    top, bottom = ImageChops.invert(column).getbbox()[1::2]
    rows = (column.crop((0, y, column.width, y + 1)) for y in range(top + 1, bottom - 1))
    assert all(row.getextrema()[0] < 128 for row in rows)
