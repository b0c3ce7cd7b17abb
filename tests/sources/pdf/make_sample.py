"""Writes samples/notes/notes.pdf: `python -m tests.sources.pdf.make_sample`."""

from functools import partial
from io import BytesIO
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from tests.sources.pdf.typesetter import Typesetter

SAMPLE = Path(__file__).parents[3] / "samples" / "notes" / "notes.pdf"


def mast(notes, left, top):
    tip, foot, peg = (left + 85, top), (left + 85, top + 84), (left + 120, top + 84)
    notes.page.draw_line((left + 55, top + 84), (left + 160, top + 84), width=0.6)
    notes.page.draw_line(tip, foot, width=2)
    notes.page.draw_line(tip, peg, color=(0.1, 0.3, 0.7))
    notes.page.draw_rect((left + 85, top + 78, left + 91, top + 84), width=0.5)
    notes.put("*h* = 12 m", left + 42, top + 45, 9)
    notes.put("*L*", left + 108, top + 42, 9)
    notes.put("*d* = 5 m", left + 87, top + 95, 9)


def speeds(notes, left, top):
    image = Image.new("RGB", (540, 270), "white")
    pen = ImageDraw.Draw(image)
    write = partial(pen.text, fill="black", font=ImageFont.load_default(22), anchor="mm")
    pen.polygon([(70, 215), (190, 50), (190, 215)], "#f6c177", "black")
    pen.rectangle((190, 50, 490, 215), "#9ccfd8", "black")
    pen.line([(70, 25), (70, 215), (525, 215)], "black", 3)
    for x, seconds in ((70, "0"), (190, "4"), (490, "14")):
        write((x, 232), seconds)
    write((52, 50), "6")
    write((75, 12), "speed (m/s)")
    write((340, 252), "time (s)")
    image.quantize(16).save(png := BytesIO(), "PNG")
    notes.page.insert_image((left + 20, top, left + 200, top + 90), stream=png.getvalue())


def sledge(notes, left, top):
    start, end = (left + 70, top + 62), (left + 160, top + 10)
    notes.page.draw_rect((left + 35, top + 54, left + 70, top + 70), fill=(0.85, 0.85, 0.85))
    notes.page.draw_line(start, end, width=1.4)
    notes.page.draw_polyline([(end[0] - 9, end[1] + 1), end, (end[0] - 5, end[1] + 7)], width=1.4)
    notes.page.draw_polyline([start, (end[0], start[1]), end], dashes="[3] 0", width=0.6)
    notes.put("*T* = 80 N", left + 80, top + 26, 9)
    notes.put("θ", left + 92, top + 59, 9)
    notes.put("*T*_x_", left + 115, top + 73, 9)
    notes.put("*T*_y_", left + 164, top + 40, 9)


def make(path):
    notes = Typesetter(head="Short notes on measuring and moving")
    say, show = notes.paragraph, notes.formula
    notes.pdf.set_metadata(
        {"title": "Short notes on measuring and moving", "author": "the Interleave project"}
    )
    notes.heading("1 Lengths and areas")
    say(
        "Many problems become easy once the right triangle or rectangle is on paper. These notes "
        "are licensed under Creative Commons Attribution 4.0 International."
    )
    say(
        "#Example~1.1# #(A~stay~for~a~mast).# A radio mast stands 12~m tall on level ground. A "
        "straight wire runs from its top to a peg 5~m from its foot. How long is the wire?"
    )
    say(
        "#Solution.# The mast is vertical and the ground is hori¬zontal, so they meet at a right "
        "angle, as Figure~1.1 shows."
    )
    notes.figure(
        100,
        partial(mast, notes),
        "#Figure~1.1:# A right triangle. The mast is its vertical side *h*, the ground from the "
        "foot to the peg is its horizontal side *d*, and the wire *L* is the hypotenuse, opposite "
        "the right angle.",
    )
    say("The wire is the hypotenuse, so Pythagoras’ theorem gives")
    show("*L*^2^ = *h*^2^ + *d*^2^ = 144 + 25 = 169.")
    say("A length is positive, so the wire is *L* = 13~m long.")
    say(
        "#Example~1.2# #(A~tram).# A tram starts from rest and gains speed steadily for 4~s, until "
        "it moves at 6~m/s. It keeps that speed for 10~s more. How far does it go?"
    )
    say("#Solution.# Distance is the area under the graph of speed against time in Figure~1.2.")
    notes.figure(
        92,
        partial(speeds, notes),
        "#Figure~1.2:# Speed against time. The line rises from 0 to 6~m/s at 4~s, then stays level "
        "until 14~s. The area under it splits into a triangle and a rectangle of the same height.",
    )
    say(
        "The triangle has area *A*_1_ = 0.5 × 4 × 6 = 12, and the rectangle has area "
        "*A*_2_ = 10 × 6 = 60. The tram therefore goes 12 + 60 = 72~m."
    )
    notes.heading("2 Forces and speeds")
    say(
        "#Example~2.1# #(A~sledge).# A child pulls a sledge 15~m over level snow. The rope has a "
        "tension of 80~N and makes an angle θ = 30° with the ground. How much work does the rope "
        "do on the sledge?"
    )
    say(
        "#Solution.# Only the part of a force that lies along the motion does work. The sledge "
        "moves horizontally, while the rope pulls partly forwards and partly upwards, so we "
        "split the tension into two components, as in Figure~2.1."
    )
    notes.figure(
        78,
        partial(sledge, notes),
        "#Figure~2.1:# The tension *T* is an arrow from the sledge at the angle θ above the "
        "ground. Dashed lines complete a right triangle: the horizontal component is next to the "
        "angle, and the vertical component is opposite it.",
    )
    say("The horizontal component is next to the angle, so")
    show("*T*_x_ = *T* cos θ = 80 × 0.866 = 69.3 N.")
    say(
        "The vertical component is at right angles to the motion and does no work. The rope does "
        "*W* = 69.3 × 15 ≈ 1040~J of work."
    )
    say(
        "#Example~2.2# #(There~and~back).# A cyclist rides 30~km to a lake in 1~hour, and takes "
        "2~hours to ride home. What is her average speed?"
    )
    say("#Solution.# Average speed is the whole distance divided by the whole time:")
    show("*v* = [30 + 30|1 + 2] = 20 km/h.")
    say("Her average speed is 20~km/h.")
    notes.heading("3 Further reading")
    say("Any first course in mechanics has more problems of these kinds.")
    return notes.save(path)


if __name__ == "__main__":
    make(SAMPLE)
