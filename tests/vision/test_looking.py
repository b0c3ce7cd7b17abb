import asyncio
from base64 import b64decode
from hashlib import sha256
from io import BytesIO

import pytest
from PIL import Image, ImageDraw

from interleave.calls import Calls
from interleave.calls.settings import BudgetSettings
from interleave.models import VisionSettings, open_chat
from interleave.storage.ledger import Ledger
from interleave.vision import hashed, look, verified
from schemas.document import Block, Document, Figure
from schemas.errors import InterleaveError, RequestError
from schemas.models import ChatRequest, Message
from tests.servers import completion, failure, mock_server

SEEN = "A red disc on a white ground."
GARBLED = "From Figure 1, the speed is v = 12 d t in all."


def disc(path, colour="red"):
    image = Image.new("RGB", (200, 200), "white")
    ImageDraw.Draw(image).ellipse((30, 30, 170, 170), fill=colour)
    image.save(path)
    return str(path)


def document(*files, crop=None, caption="A disc"):
    figure = Figure(id="f", label="Figure 1", caption=caption, description="", files=files)
    block = Block(kind="text", text=GARBLED, part="solution", crop=crop)
    names = dict.fromkeys(("id", "source", "section", "licence", "attribution", "origin"), "x")
    return verified(Document(**names, form="example", blocks=(block,), figures=(figure,)))


def looked(answer, *documents, ledger=None):
    async def run(settings):
        chat = (
            Calls(ledger, BudgetSettings(), ledger.path.parent).chat(settings)
            if ledger
            else open_chat(settings)
        )
        try:
            return [await look(each, chat.complete, describes=True) for each in documents]
        finally:
            await chat.aclose()

    with mock_server(lambda body: answer) as server:
        settings = VisionSettings(name=server.model, base_url=server.base_url, retries=0)
        return asyncio.run(run(settings)), server.requests


def shown(body):
    url = body["messages"][-1]["content"][0]["image_url"]["url"]
    return Image.open(BytesIO(b64decode(url.partition(",")[2])))


def test_a_figure_is_hashed_only_if_every_file_is_a_picture(tmp_path):
    good, blank = disc(tmp_path / "a.png"), disc(tmp_path / "b.png", "white")
    digest = sha256((tmp_path / "a.png").read_bytes()).hexdigest()
    assert document(good).figures[0].sha256 == (digest,)
    spoiled = document(good, blank)
    assert (spoiled.figures[0].sha256, spoiled.warnings) == ((), ("Figure 1: b.png: is blank",))
    assert looked(completion(SEEN), spoiled) == ([spoiled], [])


def test_hashing_alone_notes_a_change_and_passes_over_a_missing_file(tmp_path):
    red = document(disc(tmp_path / "a.png"))
    assert hashed(red) == red
    disc(tmp_path / "a.png", "blue")
    assert hashed(red) == verified(red) != red
    missing = document(str(tmp_path / "none.png"))
    assert hashed(missing) == missing


def test_the_model_sees_the_html_labels_of_an_svg(tmp_path):
    words = '<div xmlns="http://www.w3.org/1999/xhtml" style="color: red">Queue</div>'
    (path := tmp_path / "a.svg").write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 80 30"><rect width="5" height="5"/>'
        f'<foreignObject width="80" height="30">{words}</foreignObject></svg>'
    )
    _, [body] = looked(completion(SEEN), document(str(path)))
    assert (255, 0, 0) in {colour for _, colour in shown(body).getcolors(1 << 20)}


def test_panels_go_side_by_side_with_the_caption(tmp_path):
    panels = disc(tmp_path / "a.png"), disc(tmp_path / "b.png", "blue")
    [seen], [body] = looked(completion(SEEN), document(*panels))
    assert seen.figures[0].description == SEEN
    image, words = shown(body), body["messages"][-1]["content"][1]
    assert [image.getpixel((x, 100)) for x in (100, 316)] == [(255, 0, 0), (0, 0, 255)]
    assert "A disc" in words["text"] and "response_format" not in body


def test_the_ledger_knows_a_picture_by_content_and_prompt(tmp_path):
    red, twin = disc(tmp_path / "a.png"), disc(tmp_path / "b.png")
    blue = disc(tmp_path / "c.png", "blue")
    documents = document(red), document(twin), document(blue), document(red, caption="Other")
    _, requests = looked(completion(SEEN), *documents, ledger=Ledger(tmp_path / "ledger"))
    assert len(requests) == 3


def test_a_request_without_a_picture_keeps_its_stored_form():
    messages = (Message(role="user", content="a"),)
    assert ChatRequest(messages=messages, json_schema={}, max_tokens=1).model_dump_json() == (
        '{"messages":[{"role":"user","content":"a"}],'
        '"json_schema":{},"max_tokens":1,"temperature":null}'
    )


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (completion(None, refusal="No."), "refused"),
        (completion("I'm sorry, I can't help with that picture."), "refused"),
        (completion(SEEN, "length"), "cut off"),
        (completion(" "), "empty"),
        (completion("14"), "next to nothing"),
        (completion("A chart. " + "It has a line. " * 9), "repeats"),
    ],
)
def test_a_useless_description_changes_nothing(tmp_path, answer, cause):
    before = document(disc(tmp_path / "a.png"))
    [after], _ = looked(answer, before)
    assert after.figures == before.figures and cause in after.warnings[0]


def test_a_transcript_replaces_the_text_and_keeps_the_figure_numbers(tmp_path):
    reply = completion(r"From Figure 3.7, the speed is \( v = \frac{12d}{t} \) in all.")
    [after], _ = looked(reply, document(crop=disc(tmp_path / "a.png")))
    text = r"From Figure 1, the speed is $v = \frac{12d}{t}$ in all."
    assert after.blocks == (Block(kind="text", text=text, part="solution"),)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (GARBLED, "no LaTeX"),
        (r"From Figure 1, the speed is $v = \frac{12d}{t in all.$", "not closed"),
        (r"From Figure 1, the speed is $v = \frac{13d}{t}$ in all.", "digits"),
        (r"From Figure 1, the speed is $v = \frac{12d}{t} = 4$ in all.", "digits"),
        (r"Sure, here goes: From Figure 1, the speed is $v = \frac{12d}{t}$ in all.", "words"),
        (r"From Figure 1, the speed is $u = \frac{12d}{t}$ in all.", "letters"),
    ],
)
def test_a_transcript_must_agree_with_the_page(tmp_path, reply, cause):
    before = document(crop=disc(tmp_path / "a.png"))
    [after], _ = looked(completion(reply), before)
    assert after.blocks == before.blocks and cause in after.warnings[0]


@pytest.mark.parametrize(
    ("reply", "is_kept"),
    [
        (r"\vartheta - \frac{1}{2} \to 0", True),
        (r"\theta + \frac{1}{2} \to 0", False),
        (r"\phi - \frac{1}{2} \to 0", False),
    ],
)
def test_a_transcript_keeps_the_signs_and_the_greek(tmp_path, reply, is_kept):
    crop = disc(tmp_path / "a.png")
    block = Block(kind="formula", text="ϑ − 1 2 −→ 0", part="solution", crop=crop)
    [after], _ = looked(completion(reply), document().model_copy(update={"blocks": (block,)}))
    assert (after.blocks[0].crop is None) == is_kept


def test_a_fault_costs_the_document_and_a_blind_model_stops_the_run(tmp_path):
    pictured = document(disc(tmp_path / "a.png"))
    with pytest.raises(RequestError):
        looked(failure(500, "busy"), pictured)
    with pytest.raises(InterleaveError, match="takes no pictures"):
        looked(failure(500, "image input is not supported"), pictured)


def test_the_real_model_sees_the_pixels(tmp_path):
    vision = open_chat(VisionSettings(name="HuggingFaceTB/SmolVLM-256M-Instruct"))
    replies = []

    async def ask(request):
        question = request.messages[-1].model_copy(
            update={"content": "What color is the circle in the <image>?"}
        )
        short = request.model_copy(update={"messages": (question,), "max_tokens": 10})
        replies.append(await vision.complete(short))
        return replies[-1]

    asyncio.run(look(document(disc(tmp_path / "a.png", "blue")), ask, describes=True))
    assert "blue" in replies[0].text.lower()
    assert 64 < replies[0].prompt_tokens < 128, "one tile"


@pytest.mark.parametrize(
    ("kind", "reply", "text"),
    [
        ("formula", r"v = \frac{1}{2}", r"$$v = \frac{1}{2}$$"),
        ("formula", r"\vartheta = \frac{1}{2}", "v = 1 2"),
        ("table", "```\nv | 1\n--|--\n= | 2\n```", "v | 1\n= | 2"),
    ],
)
def test_formulas_and_tables_keep_their_form(tmp_path, kind, reply, text):
    block = Block(kind=kind, text="v = 1 2", part="solution", crop=disc(tmp_path / "a.png"))
    [after], _ = looked(completion(reply), document().model_copy(update={"blocks": (block,)}))
    assert after.blocks[0].text == text
