import numpy as np
import pytest

from interleave.rendering.figures import figure_image
from tests.rendering.runs import figure

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
FLEX = f"""<switch><foreignObject width="100%" height="100%" requiredFeatures="x">
<div {XHTML} style="display: flex; align-items: unsafe center; justify-content: unsafe center;
  width: 78px; height: 1px; padding-top: 50px; margin-left: 101px">
<div style="font-size: 0; text-align: center"><div style="display: inline-block; font-size: 12px;
  color: light-dark(#ff0000, var(--dark, #00ff00)); white-space: normal">@</div></div></div>
</foreignObject><text x="5" y="20" fill="red">Text is not SVG</text></switch>"""
MEASURED = f"""<style>#m{{font-size:12px;fill:#f00;}}</style><g transform="translate(101,35)">
<foreignObject width="78" height="30"><div {XHTML} style="text-align: center">
<span><p>@</p></span></div></foreignObject></g>"""


def drawn(tmp_path, body):
    (path := tmp_path / "a.svg").write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 200 100">{body}</svg>', "utf-8"
    )
    image = figure_image(figure(path))
    return np.asarray(image.resize((200, 100))).astype(int)


@pytest.mark.parametrize("layout", [FLEX, MEASURED], ids=["draw.io", "Mermaid"])
@pytest.mark.parametrize("words", ["the <b>request</b> queue", "请求<br/>队列"], ids=["wrap", "br"])
def test_a_label_stands_in_its_box_in_two_lines_and_its_fallback_is_gone(tmp_path, layout, words):
    pixels = drawn(tmp_path, layout.replace("@", words))
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 2] > 60)
    assert 101 < columns.min() < columns.max() < 179 and 20 < np.ptp(rows) < 30
    middle = (columns.min() + columns.max()) / 2, (rows.min() + rows.max()) / 2
    assert middle == pytest.approx((140, 50), abs=3)


@pytest.mark.parametrize("fill", ["light-dark(rgb(0, 0, 255), rgb(9, 9, 9))", "#af !important"])
def test_a_colour_is_read_as_a_browser_reads_it(tmp_path, fill):
    box = f'<rect width="50" height="50" fill="blue" style="fill: {fill};"/>'
    assert drawn(tmp_path, box + FLEX.replace("@", " "))[25, 25].tolist() == [0, 0, 255]
