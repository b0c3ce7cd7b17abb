import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from io import BytesIO
from itertools import combinations

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from bench.drawing import GALLERY, gallery
from interleave.drawing import Earlier, SpecError, draw, parse_spec, spec_prompt
from interleave.drawing.charts import chart
from interleave.drawing.figures import diagram as lay_out
from interleave.drawing.lettering import letter, pieces
from interleave.drawing.painting import paint
from interleave.drawing.placing import INK
from tests.drawing.drawn import coloured, diagram, pixels, plot, png

RED, BLUE = 0, 2


@pytest.fixture(scope="module")
def drawn():
    return dict(zip((each["name"] for each in GALLERY), gallery(), strict=True))


def overlay(*marks, on=1):
    return {"kind": "overlay", "on": on, "marks": marks}


def test_nothing_in_the_gallery_is_blank_or_touches_an_edge(drawn):
    for name, data in drawn.items():
        ink = pixels(data).min(2) < 200
        assert ink.sum() > 1000, name
        assert not (ink[[0, -1]].any() or ink[:, [0, -1]].any()), name


def test_another_process_draws_the_same_bytes(drawn):
    chosen = [each for each in reversed(GALLERY) if "script" in each]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        again = pool.map(draw, *zip(*((x["spec"], x["chain"]) for x in chosen), strict=True))
        assert list(again) == [drawn[each["name"]] for each in chosen]


def test_the_users_matplotlib_settings_change_nothing(drawn):
    letter.cache_clear()
    theirs = {"mathtext.fontset": "cm", "text.usetex": True, "lines.linewidth": 9, "font.size": 5}
    with matplotlib.rc_context(theirs):
        assert draw(GALLERY[0]["spec"], GALLERY[0]["chain"]) == drawn["forces"]


def test_the_prompts_examples_draw():
    _, ladder, triangle, crate, addition = (each.content for each in spec_prompt())
    first = crate.split("Image 1: ")[1].splitlines()[0]
    assert draw(triangle, ladder) and draw(addition, crate, [Earlier(first, draw(first, crate))])


def test_an_arrow_points_where_the_spec_says():
    rows, columns = np.nonzero(coloured(pixels(png(diagram({"arrow": ["0,0", "5@30"]}))), BLUE))
    slope = np.polyfit(columns, -rows, 1)[0]
    assert np.degrees(np.arctan(slope)) == pytest.approx(30, abs=0.3)


@pytest.mark.parametrize(("inequality", "share"), [("x^2+y^2<16", np.pi / 4), ("0<y<x", 0.5)])
def test_a_region_has_its_true_shape(inequality, share):
    image = pixels(png(plot({"region": [inequality]}, ticks="none")))
    rows, columns = np.nonzero(image[..., BLUE] - image[..., RED] > 12)
    assert len(rows) / (np.ptp(rows) * np.ptp(columns)) == pytest.approx(share, abs=0.02)


def test_bars_are_in_proportion():
    spec = {"kind": "chart", "type": "bar", "x": ["a", "b"], "series": [{"values": [12, 36]}]}
    image = pixels(png(spec, "12 and 36"))
    heights = (image[..., BLUE] - image[..., RED] > 50).sum(0)
    low, high = (np.median(half[half > 0]) for half in np.array_split(heights, 2))
    assert high / low == pytest.approx(3, abs=0.06)


def test_the_deepest_bar_shows_its_value():
    spec = {"kind": "chart", "type": "bar", "x": ["a", "b"], "series": [{"values": [-7, 30]}]}
    sheet = chart(parse_spec(json.dumps(spec)))
    paint(sheet)
    assert len(sheet.taken) == len(sheet.labels)


def test_labels_keep_off_the_lines_and_each_other():
    spokes = [{"arrow": ["0,0", f"1@{turn}"], "label": "force"} for turn in range(0, 360, 30)]
    sheet = lay_out(parse_spec(json.dumps(diagram(*spokes, {"dot": "0,0", "label": "O"}))))
    paint(sheet)
    assert len(sheet.taken) == 13
    for a, b in combinations(sheet.taken, 2):
        assert a.right < b.left or b.right < a.left or a.top < b.bottom or b.top < a.bottom
    for box in sheet.taken:
        assert not box.holds(np.concatenate(sheet.traces)).any()
        assert sheet.limit.holds(np.array(box.corners)).all()


def test_chinese_is_drawn_as_its_own_glyphs():
    first, second = letter("重力").glyphs
    assert len(first.vertices) != len(second.vertices)


def test_money_is_not_maths():
    assert pieces(r"at \(x_1\)") == [(False, "at "), (True, "x_1")]
    assert pieces("$5 or $10") == [(False, "$5 or $10")]
    assert pieces("costs $x$ each") == [(False, "costs "), (True, "x"), (False, " each")]


def test_an_overlay_leaves_the_earlier_image_in_place(drawn):
    before, after = pixels(drawn["forces"]), pixels(drawn["components"])
    assert before.shape == after.shape
    changed = (before != after).any(2)
    assert coloured(after, RED).sum() > 1000 and changed.mean() < 0.03
    assert changed[before.mean(2) < INK].mean() < 0.05


def test_overlays_stack_and_share_names():
    base = plot({"curve": "f(x)=x^2"}, points=["A=-2,f(-2)"])
    chain = [Earlier(None, b""), Earlier(json.dumps(base), png(base))]
    for spec in overlay({"dot": "A"}, on=2), overlay({"dot": "2,f(2)"}, on=3):
        chain.append(Earlier(json.dumps(spec), png(spec, "", chain)))
    curve, one, two = (pixels(each.png) for each in chain[1:])
    for before, after in (curve, one), (one, two):
        changed = (before != after).any(2)
        assert max(map(np.ptp, np.nonzero(changed))) < 16
        assert (coloured(before, BLUE) & changed).any()


def test_a_new_line_passes_behind_an_earlier_label():
    base = diagram({"box": ["0,0", "4,2"], "label": "inside"})
    before = png(base)
    after = png(overlay({"line": ["0,1", "4,1"]}), "", [Earlier(json.dumps(base), before)])
    before, after = (pixels(each)[70:-70, 70:-70] for each in (before, after))
    lettered = before.mean(2) < 250
    assert lettered.any() and (before == after)[lettered].all() and coloured(after, RED).any()


def figure(size, mode="RGB", ground="white"):
    image = Image.new(mode, size, ground)
    image.paste(
        "black",
        tuple(int(at * side) for at, side in zip((0.6, 0.2, 0.7, 0.3), size * 2, strict=True)),
    )
    file = BytesIO()
    image.save(file, "PNG")
    return [Earlier(None, file.getvalue())]


@pytest.mark.parametrize(
    "source",
    [figure((300, 200)), figure((1500, 700), "RGBA", (0, 0, 0, 0)), figure((500, 900), "L")],
    ids=range(3),
)
def test_a_box_on_a_source_figure_counts_percentages_from_the_top_left(source):
    image = pixels(png(overlay({"box": ["55,15", "75,35"]}), "", source))
    height, width, _ = image.shape
    assert (width, height) == Image.open(BytesIO(source[0].png)).size
    rows, columns = np.nonzero(coloured(image, RED))
    found = columns.min() / width, rows.min() / height, columns.max() / width, rows.max() / height
    assert found == pytest.approx((0.55, 0.15, 0.75, 0.35), abs=0.015)
    assert (image[height // 2 :] == 255).all() and not image[height // 4, width * 13 // 20].any()


@pytest.mark.parametrize(
    ("spec", "earlier", "message"),
    [
        (overlay({"dot": "5,5"}), [], "0 images come before"),
        (overlay({"dot": "5,5"}), [Earlier(None, b"not a picture")], "cannot be read"),
        (overlay({"box": ["5,60", "30,90"]}), figure((300, 200)), "is blank"),
        (overlay({"line": ["5,5", "130,90"]}), figure((300, 200)), "past the edge"),
    ],
    ids=range(4),
)
def test_an_overlay_that_misses_is_refused(spec, earlier, message):
    with pytest.raises(SpecError, match=message):
        png(spec, "", earlier)


def slots(value):
    for key, each in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(each, dict | list):
            yield from slots(each)
        elif key != "kind":
            yield value, key


@settings(derandomize=True, max_examples=120, deadline=None)
@given(st.sampled_from([each for each in GALLERY if "script" in each]), st.data())
def test_a_damaged_spec_is_drawn_or_refused(example, data):
    spec = json.loads(example["spec"])
    holder, key = data.draw(st.sampled_from(list(slots(spec))))
    words = ["x", "y", "0", "1e30", "inf", "A", "f(x)", "tan(x)", r"\frac", *"=,@+-/^()${}"]
    text = st.lists(st.sampled_from(words), max_size=5).map("".join)
    holder[key] = data.draw(text if isinstance(holder[key], str) else st.floats())
    with suppress(SpecError):
        assert png(spec, example["chain"]).startswith(b"\x89PNG")
