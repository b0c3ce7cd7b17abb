import json
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interleave.drawing import Earlier, SpecError, draw
from interleave.drawing.sketches.painting import _MARKS
from tests.drawing.drawn import coloured, pixels


def drawn(*sketches, earlier=()):
    """Each is its marks, after the number of the picture that it is on, if any."""
    earlier = list(earlier)
    for marks in sketches:
        on = {"on": marks[0]} if isinstance(marks[0], int) else {}
        spec = json.dumps({"kind": "sketch", **on, "marks": marks[len(on) :]})
        earlier.append(Earlier(spec, draw(spec, "", earlier)))
    return earlier


def centre(image, channel):
    rows, columns = np.nonzero(coloured(pixels(image.png), channel))
    return round(columns.mean()), round(rows.mean())


def test_marks_land_at_their_places_whichever_way_y_runs():
    down, up = drawn(
        *([f"view {corners} 200", "dot 2,1 red"] for corners in ("0,0 10,5", "0,5 10,0"))
    )
    assert centre(down, 0) == pytest.approx((40, 20), abs=1)
    assert centre(up, 0) == pytest.approx((40, 80), abs=1)


def test_a_later_sketch_knows_earlier_names_and_can_go_back():
    first, tried, again = drawn(
        ["board 50: ... .S."], [1, "circle C2 0.3 red solid"], [1, "dot A1 blue"]
    )
    changed = (pixels(first.png) != pixels(tried.png)).any(-1)
    assert centre(tried, 0) == pytest.approx((153, 103), abs=1) and changed.sum() < 32**2
    assert not coloured(pixels(again.png), 0).any()


def test_new_marks_pass_behind_earlier_letters():
    first, second = drawn(["view 0,0 4,2", "text 2,1 big: HH"], [1, "box 0,0 4,2 yellow solid"])
    letters = pixels(first.png).max(-1) < 30
    assert letters.any() and (pixels(second.png)[letters] < 40).all()


def test_a_zoom_enlarges_and_keeps_the_coordinates():
    _, zoomed, marked = drawn(
        ["view 0,0 100,100", "dot 70,20 red"], [1, "zoom 60,10 80,30"], [2, "dot 65,25 blue"]
    )
    assert centre(zoomed, 0) == pytest.approx((224, 224), abs=3)
    assert centre(marked, 2) == pytest.approx((112, 336), abs=3)


def test_any_picture_can_be_cropped_and_rearranged_in_percent():
    (own,) = drawn(["view 0,0 2,2 200", "dot 0.5,0.5 red"])
    _, moved, cropped = drawn(
        [1, "rearrange 2 2: 4 3 2 1"], [1, "crop 0,0 50,100"], earlier=[Earlier(None, own.png)]
    )
    assert centre(moved, 0) == pytest.approx((150, 150), abs=1)
    assert (pixels(cropped.png) == pixels(own.png)[:, :100]).all()


@pytest.mark.parametrize(
    ("marks", "cause"),
    [
        (["dot 1,1"], "starts with one of view"),
        (["view 0,0 1,1", "blob 1,1"], r"marks\[1\].*the marks are"),
        (["view 0,0 1,1", "line 0,0 Q"], '"Q" is no place'),
        (["view 0,0 1,1", "line 0,0"], "needs 2 places"),
        (["view 0,0 1,1 9000"], "from 8 to 2000 pixels"),
        (["view 0,0 1,1", "zoom 2,2 3,3"], "next to nothing"),
        (["view 0,0 1,1", "rearrange 2 1: 1 1"], "each piece's number once"),
        (["axes 0,0 9999,1"], "over 60 ticks"),
        (["tree: a[b"], "each bracket closed"),
        ([2, "dot 1,1"], "0 images come before"),
    ],
)
def test_a_bad_sketch_says_what_to_mend(marks, cause):
    with pytest.raises(SpecError, match=cause):
        drawn(marks)


WORDS = st.sampled_from("0,0 1,1 3,-2 2,2 0 1 2 -3 0.001 99999 red dashed solid left tip".split())  # noqa: SIM905
LABELS = st.sampled_from(["", ": A", ": 2 1", ": a[b=1 c*]", ": x^2; 1/x", ": .# O/", ": ]", ": ש"])
LINES = st.builds(
    lambda name, words, label: " ".join([name, *words]) + label,
    st.sampled_from(list(_MARKS)),
    st.lists(WORDS, max_size=6),
    LABELS,
)


@given(st.sampled_from([[], ["axes -4,-4 4,4 2 2 90 90"]]), st.lists(LINES, min_size=1, max_size=2))
def test_any_marks_are_drawn_or_refused(opening, marks):
    with suppress(SpecError):
        assert drawn(opening + marks)[0].png.startswith(b"\x89PNG")
