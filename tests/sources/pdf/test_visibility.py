"""Only what a reader sees in the body of the page is read, and only once."""

import pymupdf
import pytest
from PIL import Image

from schemas.pictures import to_png

PROBLEM = [
    "A cart rolls along a level track at a steady speed. It covers all of 120 m",
    "in 15 s. The track is straight and there is still no wind on that day.",
    "Find the speed of the cart.",
]
SOLUTION = "The speed is the distance divided by the time, which gives 8 m/s."
WHITE, BLUE = (1, 1, 1), (0.2, 0.3, 0.7)


def body(page, shift=(0, 0), **style):
    for place, line in enumerate(["Example 1", *PROBLEM, "Solution", SOLUTION]):
        font = "hebo" if " " not in line[:7] and len(line) < 10 else "helv"
        spot = 110 + shift[0], 120 + 14 * place + shift[1]
        page.insert_text(spot, line, fontsize=10, fontname=font, **style)


def say(page, spot=(240, 162), text="The answer is 99.", size=10, **style):
    page.insert_text(spot, text, fontsize=size, **style)


def box(page, fill):
    page.draw_rect((236, 152, 330, 166), color=None, fill=fill)


def note(page, left, size):
    for place, line in enumerate(["Tip: always", "check the units of it", "first."]):
        say(page, (left, 134 + 14 * place), line, size)


EXTRAS = {
    "white": lambda page: say(page, color=WHITE),
    "almost white": lambda page: say(page, color=(0.98, 0.98, 0.98)),
    "white under other text": lambda page: say(page, (120, 148), color=WHITE),
    "unpainted": lambda page: say(page, render_mode=3),
    "transparent": lambda page: say(page, fill_opacity=0.02),
    "on its own colour": lambda page: (
        box(page, (0.9, 0.9, 0.5)),
        say(page, color=(0.9, 0.9, 0.5)),
    ),
    "covered": lambda page: (say(page), box(page, WHITE)),
    "watermark": lambda page: say(page, (150, 170), "DRAFT", 60, color=(0.85, 0.85, 0.85)),
    "struck twice": lambda page: body(page, (0.4, 0)),
    "struck three times": lambda page: (body(page, (0.5, 0)), body(page, (1, 0))),
    "shadow": lambda page: body(page, (2, 1.5), color=(0.6, 0.6, 0.6)),
    "one word struck twice": lambda page: say(page, (111, 162), "Find"),
    "note on the right": lambda page: note(page, 480, 8),
    "note on the left": lambda page: note(page, 20, 8),
    "note in the body's type": lambda page: note(page, 470, 10),
    "line numbers": lambda page: [say(page, (80, 120 + 14 * n), str(n + 1), 6) for n in range(6)],
}


@pytest.fixture
def printed(read, tmp_path):
    def printed(extra):
        pdf = pymupdf.open()
        extra(page := pdf.new_page())
        body(page)
        pdf.save(tmp_path / "notes.pdf")
        [document] = read(tmp_path / "notes.pdf")
        texts = [block.text for block in document.blocks if block.kind != "figure"]
        return " ".join([*texts, *(each.description for each in document.figures)]).strip()

    return printed


@pytest.mark.parametrize("name", EXTRAS)
def test_the_problem_is_read_as_printed(printed, name):
    assert printed(EXTRAS[name]) == " ".join([*PROBLEM, SOLUTION])


def test_text_under_a_correction_is_not_read(printed):
    def corrected(page):
        say(page)
        box(page, WHITE)
        say(page, text="The units are m/s.")

    assert "cart. The units are m/s. The speed" in printed(corrected)


@pytest.mark.parametrize("opacity", [255, 40])
def test_text_under_a_picture_is_read_only_if_it_shows_through(printed, opacity):
    def pasted(page):
        say(page, (110, 210))
        noise = Image.effect_noise((200, 100), 60).convert("RGBA")
        noise.putalpha(opacity)
        page.insert_image((100, 198, 220, 258), stream=to_png(noise))

    assert ("99" in printed(pasted)) == (opacity < 255)


def test_white_text_on_a_dark_ground_is_read(printed):
    def banner(page):
        page.draw_rect((0, 0, 600, 400), color=None, fill=BLUE)
        say(page, text="Give it in m/s.", color=WHITE)

    assert "cart. Give it in m/s. The speed" in printed(banner)
