"""Sets text in columns, for the sample and for tests.

In a paragraph, `*x*` is italic, `#x#` bold, `^2^` and `_2_` are scripts, `[a|b]` is a stacked
fraction, `~` is a space that does not break, and `¬` is where a word is broken with a hyphen.
"""

import re

import pymupdf

SIZE, LEADING = 10, 12.5
WIDTH, HEIGHT, MARGIN, GUTTER = 560, 480, 45, 20
TOP, BOTTOM = 62, 425
_FONTS = {name: pymupdf.Font(name) for name in ("tiro", "tiit", "tibo", "symb")}
_STYLES = {
    "*": ("tiit", 1, 0),
    "#": ("tibo", 1, 0),
    "^": ("tiro", 0.7, 0.36),
    "_": ("tiro", 0.7, -0.2),
}
_PIECE = re.compile(r"([*#^_])(.+?)\1|\[(.+?)\|(.+?)\]|(.)")


class Typesetter:
    def __init__(self, columns=2, head="Notes"):
        self.pdf = pymupdf.open()
        self.columns, self.head = columns, head
        self.width = (WIDTH - 2 * MARGIN - GUTTER * (columns - 1)) / columns
        self.column = -1
        self.next_column()

    def next_column(self):
        self.column += 1
        place = self.column % self.columns
        self.left, self.y = MARGIN + place * (self.width + GUTTER), TOP
        if not place:
            self.page = self.pdf.new_page(width=WIDTH, height=HEIGHT)
            self.put(f"*{self.head}*", MARGIN, 32, 8)
            self.page.draw_line((MARGIN, 37), (WIDTH - MARGIN, 37), width=0.4)
            self.put(str(len(self.pdf)), WIDTH / 2, HEIGHT - 25, 8)

    def put(self, text, x, y, size=SIZE, draw=True):
        """Returns the width."""
        start, writer = x, pymupdf.TextWriter(self.page.rect)
        for mark, styled, above, below, single in _PIECE.findall(text.replace("~", " ")):
            if above:
                widths = [self.put(half, 0, 0, size, draw=False) for half in (above, below)]
                span = max(widths) + 2
                for half, width, drop in zip((above, below), widths, (-6.5, 7), strict=True):
                    self.put(half, x + (span - width) / 2, y + drop, size, draw)
                if draw:
                    self.page.draw_line((x, y - 2.6), (x + span, y - 2.6), width=0.5)
                x += span
                continue
            name, scale, rise = _STYLES.get(mark, ("tiro", 1, 0))
            for letter in styled or single:
                font = _FONTS[name if ord(letter) < 0x370 or letter in "’−–" else "symb"]
                if draw and letter != " ":
                    writer.append((x, y - rise * size), letter, font, size * scale)
                x += font.text_length(letter, size * scale)
        if draw:
            writer.write_text(self.page)
        return x - start

    def room(self, height):
        """The top of a space of that height, in this column or the next."""
        if self.y + height > BOTTOM:
            self.next_column()
        self.y += height
        return self.y - height

    def paragraph(self, text, size=SIZE, after=4):
        lines = [""]
        for word in text.replace("¬", "-\n ").split(" "):
            longer = f"{lines[-1]} {word}".strip(" ")
            if lines[-1].endswith("\n") or self.put(longer.strip(), 0, 0, size, False) > self.width:
                lines.append(word)
            else:
                lines[-1] = longer
        for line in lines:
            y = self.room(LEADING * size / SIZE) + size
            self.put(line.strip(), self.left, y, size)
        self.y += after

    def heading(self, text):
        self.y += 6
        self.paragraph(f"#{text.replace(' ', '~')}#", 12)

    def formula(self, text):
        height = 32 if "[" in text else 18
        y = self.room(height) + height / 2 + 1
        self.put(text, self.left + (self.width - self.put(text, 0, 0, draw=False)) / 2, y)

    def figure(self, height, draw, caption):
        """`draw(left, top)` fills the space, and the caption stays with it."""
        top = self.room(height + 60)
        self.y -= 52
        draw(self.left, top + 4)
        self.paragraph(caption, 9, after=8)

    def save(self, path, **options):
        self.pdf.subset_fonts()
        self.pdf.save(path, garbage=4, deflate=True, clean=True, no_new_id=True, **options)
        return path
