"""Papers, designs and PDFs on their way to shards. A mock server replays model-written plans."""

import json
import shutil

from hypothesis import given
from hypothesis import strategies as st

import interleave
import sources
from bench.common import SAMPLES
from gates.completeness import completeness
from gates.sourced import real_figures, verbatim_code
from interleave import Recipe
from interleave.commands.printing import print_outcome
from interleave.publishing.report import Tally
from interleave.restructure.labels import label_figures
from interleave.restructure.paragraphs import NUMBERED
from interleave.restructure.passages import passages
from schemas.chain import Chain, Step
from schemas.document import Block, Document, Figure
from schemas.outcome import Outcome
from tests.servers import completion, mock_server

CAPTION = "The measured points start on the dashed line, and then they curve upwards and away."


def show(label, why):
    return {"show": label, "why": why, "as": None}


DIARY = {
    "steps": [
        {"keep_through": 3},
        {"replace": [4, 4], "with": "How far can a pendulum swing before this fails?"},
        {"keep_through": 6},
        show("Figure 1", "I need to see the measured periods against the line of the law."),
        {
            "replace": [7, 8],
            "with": "The measured periods agree with Equation 1 below $10$ degrees.",
        },
        {"keep_through": 14},
        show("Figure 2", "A straight line is easier to tell by eye than the shape of a curve."),
        {"say": "The slope of the line through the origin is 0.08."},
        {"replace": [16, 16], "with": "A least-squares fit gives $c = 0.066$, close to $1/16$."},
    ],
    "builds_on": [["Figure 1", "Figure 3"], ["Figure 3", "Figure 2"]],
}


def paper(*texts, form="paper", **figure):
    """`F1` stands for a figure and `# A` for a heading."""
    blocks = [
        Block(kind="figure", text=text, part="solution", figure=text)
        if text[0] == "F" and text[1:].isdigit()
        else Block(kind="heading", text=text[2:], part="solution", level=1)
        if text[0] == "#"
        else Block(kind="text", text=text, part="solution")
        for text in texts
    ]
    figures = [
        Figure(
            id=block.figure,
            label=(label := f"Figure {block.figure[1:]}"),
            cited_by=[at for at, text in enumerate(texts) if label in text],
            **{"caption": CAPTION, "files": ["a.png"]} | figure,
        )
        for block in blocks
        if block.figure
    ]
    names = dict.fromkeys(["id", "source", "section", "licence", "attribution", "origin"], "x")
    return Document(**names, title="Swings", form=form, blocks=blocks, figures=figures)


def texts(passage):
    return [block.text for block in passage.blocks]


@given(
    st.lists(st.sampled_from(["# A", "# B", "Plain.", *(f"See Figure {n}." for n in range(7))])),
    st.lists(st.integers(0, 30), min_size=1, max_size=6),
    st.integers(50, 600),
)
def test_a_passage_fits_holds_what_it_cites_and_every_figure_is_accounted_for(body, places, size):
    for number, place in enumerate(places):
        body.insert(place, f"F{number}")
    found = passages(paper(*body), size, can_see=False)
    said = " ".join(found[0].holes + found[0].warnings)
    shown = {figure.label for each in found if not each.holes for figure in each.figures}
    named = shown | set(NUMBERED.findall(said))
    assert "…" in said or all(f"Figure {n}" in named for n in range(len(places)))
    for each in found:
        if not each.holes:
            own = [block.text for block in each.blocks if block.part == "solution"]
            assert sum(map(len, own)) + len(CAPTION) * len(each.figures) <= size
            assert set(NUMBERED.findall(" ".join(own))) <= {f.label for f in each.figures}


def test_a_floating_figure_joins_its_text_and_other_sections_stay_out():
    body = "# A", "Before (see Section 2.1).", "Figure 1 rises.", "After.", "# B", "Other.", "F1"
    (found,) = passages(paper(*body), 5000, can_see=False)
    assert texts(found) == ["Swings › A", "Before.", "Figure 1 rises.", "F1", "After."]
    assert "4 of its 5" in found.warnings[0]


def test_a_picture_that_nothing_describes_needs_a_vision_model():
    document = paper("It works so:", "F1", "Good.", form="design", caption="Architecture")
    assert "[vision] model" in passages(document, 5000, can_see=False)[0].holes[0]
    assert not passages(document, 5000, can_see=True)[0].holes


def test_an_invented_figure_and_altered_code_fail():
    document = paper("Figure 1 rises.", "F1")
    steps = [
        Step(id=0, tag="IMAGE", text="A plot.", author="model"),
        Step(id=1, tag="CODE", text="x = 1", author="source"),
    ]
    assert [each.code for each in real_figures(Chain(steps=steps), document)] == ["invented"]
    assert [each.code for each in verbatim_code(Chain(steps=steps), document)] == ["altered"]


def run(source, out, plan, **tables):
    with mock_server(lambda _: completion(json.dumps(plan))) as server:
        model = {"name": server.model, "base_url": server.base_url}
        recipe = Recipe(sources=[sources.parse_source(source)], model=model, **tables)
        return interleave.run(recipe, out), server.requests


def test_a_paper_becomes_a_diary_of_real_figures_that_claims_nothing_new(tmp_path, capsys):
    report, requests = run(f"arxiv:{SAMPLES.parent / 'paper'}", tmp_path, DIARY)
    assert (report.accepted, report.pruned_steps) == (1, {"grounding/number": 1})
    assert "draw" not in json.dumps(requests[0]["response_format"])
    outcome = interleave.show(tmp_path)
    assert [step.role for step in outcome.chain.steps if step.tag == "IMAGE"] == ["evidence"] * 3
    assert [len(figure.sha256) for figure in outcome.document.figures] == [1, 1, 2]
    assert all("invented sample" not in step.text for step in outcome.chain.steps)
    assert [(each.earlier, each.later) for each in outcome.chain.graph] == [
        ("Figure 1", "Figure 3")
    ]
    print_outcome(outcome)
    assert "└─▶ Figure 3 * (model)" in capsys.readouterr().out


def test_no_model_is_paid_for_a_passage_whose_figures_are_broken(tmp_path):
    folder = shutil.copytree(SAMPLES.parent / "paper", tmp_path / "paper")
    for file in (folder / "figures").iterdir():
        file.write_bytes(file.read_bytes()[:60])
    report, requests = run(f"arxiv:{folder}", tmp_path / "out", DIARY)
    assert (report.causes[0].cause, requests) == ("completeness/no-figure", [])


def test_a_design_alternates_diagrams_and_the_code_that_stands_in_its_repository(tmp_path):
    folder = SAMPLES.parent / "design"
    report, _ = run(f"design:{folder}", tmp_path, {"steps": []})
    assert (report.documents, report.accepted) == (3, 3)
    code = [s for o in interleave.outcomes(tmp_path) for s in o.chain.steps if s.tag == "CODE"]
    assert len(code) == 3
    assert all(step.text in (folder / step.origin.split(":")[0]).read_text() for step in code)


def test_garbled_maths_in_a_pdf_is_rejected_before_the_model(tmp_path):
    report, requests = run(f"pdf:{SAMPLES.parent / 'notes'}", tmp_path, {"steps": []})
    garbled = [each for each in interleave.outcomes(tmp_path) if each.cause.endswith("garbled")]
    assert len(requests) == report.documents - len(garbled) and garbled


def test_the_report_warns_of_figures_left_out_but_not_of_text_that_is_far_from_any():
    whole = paper("Figure 1 rises.", "F1", "F2", "F3")
    bare = [each.model_copy(update={"files": ()}) for each in whole.figures[1:]]
    (found,) = passages(
        whole.model_copy(update={"figures": (whole.figures[0], *bare)}), 5000, False
    )
    tally = Tally()
    tally.add(Outcome(id="x", source="x", status="rejected", document=found))
    assert found.warnings[0].endswith("went into 1 passage")
    assert [each.reason for each in tally._warnings] == [
        "2 figures left out: Figure 2 has no picture file, like Figure 3"
    ]


def test_a_document_without_a_usable_figure_has_a_cause_of_its_own():
    (found,) = passages(paper("Figure 1 rises.", "F1", caption="Rise."), 5000, can_see=False)
    assert completeness(found).code == "no-figure"


def test_the_title_of_a_listing_follows_its_figure_and_its_code_stays():
    code = 'Content of Figure 6:\nprint("Figure 6")'
    steps = [
        Step(id=0, tag="CODE", text=code, author="source"),
        Step(id=1, tag="IMAGE", text=CAPTION, author="source", figure="F6"),
    ]
    listing, image = label_figures(Chain(steps=steps), paper("F6")).steps
    assert listing.text == 'Content of Figure 1:\nprint("Figure 6")'
    assert image.text.startswith("Figure 1. ")
