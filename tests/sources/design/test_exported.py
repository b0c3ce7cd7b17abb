"""Picture files that tell what they show."""

import zlib
from base64 import b64encode
from html import escape
from urllib.parse import quote

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

MODEL = """<mxGraphModel><root><mxCell id="1"/>
<mxCell id="box" value="Shop" vertex="1" parent="1"/>
<mxCell id="a" value="&lt;b&gt;C&lt;/b&gt;ache&lt;div&gt;tier&lt;/div&gt;" style="html=1;"
 vertex="1" parent="box"/>
<UserObject id="b" label="Store"><mxCell vertex="1" parent="1"/></UserObject>
<mxCell id="e" edge="1" source="a" target="b" style="startArrow=block;endArrow=none" parent="1"/>
<mxCell id="l" value="fills" vertex="1" parent="e"/>
<mxCell id="layer" visible="0"/><mxCell id="h" value="Hidden" vertex="1" parent="layer"/>
</root></mxGraphModel>"""
PACKED = b64encode(zlib.compress(quote(MODEL).encode(), wbits=-zlib.MAX_WBITS)).decode()
ARROWS = "Diagram whose arrows include: Store → Cache tier (fills). Shop holds Cache tier."
SHOWN = """<switch><foreignObject><div xmlns="http://www.w3.org/1999/xhtml"><b>C</b>ache<br/>tier
</div></foreignObject><text>Cach...</text></switch>
<switch><g/><a><text>Text is not SVG - cannot display</text></a></switch>"""


def mxfile(*pages):
    return f"<mxfile>{''.join(f'<diagram>{page}</diagram>' for page in pages)}</mxfile>"


@pytest.mark.parametrize(
    ("key", "source", "description"),
    [
        ("mxfile", quote(mxfile(MODEL)), ARROWS),
        ("mxfile", quote(mxfile(PACKED)), ARROWS),
        ("mxfile", quote(mxfile(PACKED, PACKED)), ""),
        ("mxfile", quote(mxfile(PACKED[:40])), ""),
        ("plantuml", "@startuml\nA -> B\n@enduml\nC -> D", "Sequence diagram: A → B."),
    ],
    ids=["plain", "packed", "two pages", "damaged", "plantuml"],
)
def test_a_png_is_described_by_the_source_in_it(project, key, source, description):
    notes = PngInfo()
    notes.add_itxt(key, source, zip=True)
    Image.new("L", (9, 9)).save(project.write("design/a.png"), pnginfo=notes)
    assert project.document("![](a.png)").figures[0].description == description


@pytest.mark.parametrize(
    ("source", "rest", "description"),
    [
        ("", "", "Labels: Cache tier."),
        (mxfile(PACKED), "<text>Shop</text><text>Store</text>", ARROWS),
        (mxfile(PACKED), "", "Labels: Cache tier."),
    ],
    ids=["no source", "the whole page", "a selection"],
)
def test_a_drawio_svg_is_described_by_what_it_shows(project, source, rest, description):
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" content="{escape(source)}">{SHOWN}{rest}</svg>'
    project.write("design/a.svg", svg)
    assert project.document("![](a.svg)").figures[0].description == description
