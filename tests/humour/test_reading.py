import os
import zipfile
from collections import Counter
from io import BytesIO
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from PIL import Image

import sources
from interleave.vision import PictureError, open_picture
from schemas.document import Unreadable
from schemas.errors import InterleaveError
from schemas.humour import contest_of
from schemas.language import caption_language
from schemas.pictures import picture_bytes
from sources.oogiri.likes import likes_reader
from sources.oogiri.wording import is_translators
from sources.settings import side_by_side
from sources.texts import Refusal
from tests.humour.jokes import FOLDER, names_in, read, samples, source, write
from tests.sources.marks import needs_links


def picture(name):
    return picture_bytes(contest_of(samples()[f"en/I2T/{name}-1"]).picture)


def answers(document):
    return [(each.text, each.likes) for each in document.game.answers]


def causes(document):
    return [each.cause for each in document.game.omitted]


def test_the_samples_have_every_game_and_language_in_both_splits():
    games = [each.game for each in samples().values()]
    kinds = {(game.language, game.task, game.split) for game in games}
    assert len(kinds) == 16
    assert all(len(game.answers) == 6 and not game.omitted for game in games)
    ninja = contest_of(samples()["ja/T2T/ninja-1"])
    assert (ninja.question, ninja.answers[0].likes, ninja.licence) == ("", 1234, "CC-BY-4.0")
    assert open_picture(Path(ninja.picture)).size == (384, 288)
    with pytest.raises(PictureError, match="No such file in the archive"):
        open_picture(FOLDER / "images.zip" / "absent.jpg")


def test_scattered_answers_are_grouped_and_a_translators_replies_dropped(tmp_path):
    refusal, asked = "Sorry, I can't assist with that.", {"type": "T2T", "image": "1000001"}
    write(
        tmp_path / "en.jsonl",
        {"text": " Unrated", "question": "Name a boat.", "star": None, **asked},
        {"text": "Lost", "question": refusal, "star": 1, "type": "T2T", "image": "1000002"},
        {"text": "The Colander", "question": refusal, "star": 9, **asked},
        {"text": "the colander!", "question": "Name a boat.", "star": 2, **asked},
        {"text": refusal, "question": "Name the boat", "star": 50, **asked},
    )
    boat, lost = read(tmp_path, test_share=0)
    assert contest_of(boat).question == "Name a boat."
    assert answers(boat) == [("The Colander", 9), ("Unrated", None)]
    assert (causes(boat), causes(lost), lost.answer) == (
        ["translator", "repeat"],
        ["translator"],
        None,
    )
    assert boat.licence == "CC-BY-4.0" and "Oogiri-GO" in boat.attribution


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I'm sorry, but I cannot provide a translation of that.", True),
        ("Here is the English translation: a cat", True),
        ("抱歉，我无法翻译这段内容。", True),
        ("Sorry, I can't help you, I'm a plumber.", False),
        ("Something was lost in translation.", False),
    ],
)
def test_a_caption_may_apologise(text, expected):
    assert is_translators(text) == expected


def test_languages():
    texts = (
        "The cat is on strike.",
        "猫罢工了",
        "猫がストライキ中",
        "Je vais au lit ce soir.",
        "Кот спит",
    )
    assert [*map(caption_language, texts)] == ["en", "zh", "ja", None, None]


def test_users_files_have_no_licence_until_one_is_declared_or_stated(tmp_path):
    write(tmp_path / "en.jsonl", {"text": "Hello", "question": "Why?", "type": "T2T", "image": "7"})
    assert read(tmp_path)[0].licence == "unknown"
    assert read(tmp_path, licence="MIT")[0].licence == "MIT"
    (tmp_path / "LICENSE").write_text("CC BY-NC 4.0")
    assert read(tmp_path, licence="MIT")[0].licence == "CC-BY-NC-4.0"


def test_a_spreadsheet_with_a_title_and_its_own_names(tmp_path):
    rows = 'Jokes 2026\r\n\r\nSetup;Entry;Laughs\r\nWhy?;No;1,5\r\n;;\r\nWhy?;"Yes; no";2,25\r\n'
    (file := tmp_path / "own.CSV").write_bytes(f"\ufeff{rows}Why?;Hm;many\r\nWhy?;a;1;b".encode())
    word, wide, contest = read(file, columns={"answer": "entry", "likes": "Laughs"})
    assert answers(contest) == [("Yes; no", 2.25), ("No", 1.5)]
    assert word.reason == "own.CSV line 7: its likes are no number: 'many'"
    assert "line 8: has more cells" in wide.reason


def test_how_a_row_was_typed_splits_no_contest(tmp_path):
    typed = ("Café?", "No\xa0milk", "ＥＮ"), ("Cafe\u0301?", "Cafe\u0301", "en.")
    rows = (dict(zip(("question", "answer", "lang"), row, strict=True)) for row in typed)
    [contest] = read(write(tmp_path / "rows.jsonl", *rows))
    assert answers(contest) == [("No milk", None), ("Café", None)]


def test_excels_unicode_text_and_workbooks(tmp_path):
    rows = [
        ["Jokes 2026"],
        [],
        ["Setup", "Joke", "Score"],
        ["Why?", "猫 said no", 1.5],
        ["Why?", 42],
    ]
    text = "\r\n".join("\t".join(map(str, row)) for row in rows)
    (tmp_path / "own.txt").write_bytes(text.encode("utf-16"))
    (tmp_path / "~$own.xlsx").write_bytes(b"Open in Excel")
    book = Workbook()
    for row in rows:
        book.active.append(row)
    second = book.create_sheet("More")
    second.append(["These were told in May."])
    book.save(tmp_path / "own.xlsx")
    for location in (tmp_path / "own.txt", tmp_path):
        assert [*map(answers, read(location))] == [[("猫 said no", 1.5), ("42", None)]]
    second.append(["Setup", "Joke"])
    book.save(tmp_path / "own.xlsx")
    with pytest.raises(InterleaveError, match=r"own.xlsx: it has several tables \(Sheet, More"):
        read(tmp_path)


def test_each_folder_has_its_own_pictures_in_any_case(tmp_path):
    for name in ("cat", "snail"):
        write(tmp_path / name / "rows.jsonl", {"image": "a1.jpg", "text": name})
        (tmp_path / name / "Images").mkdir()
        (tmp_path / name / "Images" / "A1.JPG").write_bytes(picture(name))
    contests = [contest_of(each) for each in read(tmp_path, test_share=0)]
    assert [picture_bytes(each.picture) for each in contests] == [picture("cat"), picture("snail")]
    assert [[answer.text for answer in each.answers] for each in contests] == [["cat"], ["snail"]]
    assert len({each.id for each in contests}) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"question,entry\na,b", "no answer column.*set columns.answer"),
        (b"question,answer,likes,score\na,b,1,2", "'likes' or 'score'; set columns.likes"),
        (b"answer,likes\na,1", "names no prompt"),
        (b'question,answer\na,"b\nc,d', "line 2 has a stray quotation mark"),
        (b"question,answer\na,caf\xe9", "not UTF-8"),
        (b"", "is empty"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, message):
    (tmp_path / "bad.csv").write_bytes(content)
    with pytest.raises(InterleaveError, match=f"bad.csv: .*{message}"):
        read(tmp_path)
    write(tmp_path / "good.jsonl", {"question": "Why?", "answer": "Because"})
    assert [type(each) is Unreadable for each in read(tmp_path)] == [True, False]


@given(st.lists(st.integers(0, 10**8), min_size=1), st.sampled_from([",", " ", "\u202f", ""]))
def test_counts_keep_their_value_however_they_are_grouped(numbers, mark):
    cells = [f"{number:,}".replace(",", mark) for number in (*numbers, 56)]
    assert [*map(likes_reader(cells), cells)] == [*numbers, 56]


def test_likes_that_read_two_ways_are_refused():
    assert [*map(likes_reader(["1.2k", "3万"]), ["1.2k", "3万", "n/a"])] == [1200, 30000, None]
    for cells in (["1.234", "950"], ["1.234", 950], ["1,234", "2"], ["1.5", "2,5"]):
        with pytest.raises(Refusal):
            likes_reader(cells)


JSON = st.recursive(st.none() | st.floats() | st.integers() | st.text(), st.lists, max_leaves=3)


@given(st.lists(st.fixed_dictionaries({"text": JSON, "question": JSON, "image": JSON}), min_size=1))
def test_every_row_is_counted_whatever_it_holds(tmp_path_factory, records):
    found = read(write(tmp_path_factory.getbasetemp() / "any" / "rows.jsonl", *records))
    counts = (
        1
        if isinstance(each, Unreadable)
        else len(answers(each)) + sum(o.rows for o in each.game.omitted)
        for each in found
    )
    assert sum(counts) == len(records)
    assert all(each.model_dump_json() for each in found)


@needs_links
def test_ids_reach_no_picture_outside_the_folder(tmp_path):
    (secret := tmp_path / "secret.jpg").write_bytes(picture("cat"))
    names = ["../secret", str(secret), "images/../../secret.jpg", "..\\secret.jpg", "link", "../up"]
    write(tmp_path / "own" / "rows.jsonl", *({"image": name, "text": "Hello"} for name in names))
    (tmp_path / "own" / "link.jpg").symlink_to(secret)
    with zipfile.ZipFile(tmp_path / "own" / "images.zip", "w") as archive:
        archive.writestr("../up.jpg", picture("cat"))
    assert [causes(each) for each in read(tmp_path / "own")] == [["no-picture"]] * len(names)


def test_bad_pictures_cost_their_own_contest(tmp_path):
    (tmp_path / "good.jpg").write_bytes(picture("cat"))
    (tmp_path / "cut.jpg").write_bytes(picture("cat")[:900])
    Image.effect_noise((600, 1), 50).save(tmp_path / "thin.png")
    Image.new("L", (50, 50)).save(tmp_path / "blank.png")
    names = "good", "cut", "thin.png", "blank"
    write(tmp_path / "rows.jsonl", *({"image": name, "text": "Hello"} for name in names))
    assert [causes(each) for each in read(tmp_path, test_share=0)] == [[], *[["bad-picture"]] * 3]


def test_nothing_of_a_test_prompt_stays_in_training(tmp_path):
    test, asking = (name for name, _ in zip(names_in("test"), range(2), strict=False))
    twin, other, asked = (name for name, _ in zip(names_in("train"), range(3), strict=False))
    (tmp_path / f"{test}.jpg").write_bytes(picture("cat"))
    Image.open(BytesIO(picture("cat"))).resize((200, 150)).save(
        tmp_path / f"{twin}.jpg", quality=30
    )
    for name, drawn in ((other, "snail"), (asked, "robot")):
        (tmp_path / f"{name}.jpg").write_bytes(picture(drawn))
    write(
        tmp_path / "en.jsonl",
        {"image": test, "text": "The bed is for guests."},
        {"image": twin, "text": "The same picture, smaller."},
        {"image": other, "text": "THE BED is for guests"},
        {"image": other, "text": "This one is its own."},
        {"image": asking, "type": "T2T", "question": "Name a bad boat.", "text": "The Colander"},
        {"image": asked, "type": "T2T", "question": "name a bad boat", "text": "The Brick"},
    )
    write(
        tmp_path / "jp.jsonl",
        {"image": test, "text": "ベッドは来客用"},
        {"image": asked, "type": "T2T", "text": "レンガ号"},
        {"image": other, "text": "ベッドは来客用。"},
    )
    for languages in (("en", "ja"), ("ja",)):
        games = [each.game for each in read(tmp_path, languages=languages)]
        trained = [each.text for game in games if game.split == "train" for each in game.answers]
        assert trained == ["This one is its own."] * ("en" in languages)


def test_another_sources_test_prompts_count_too(tmp_path):
    row = {"question": "Name a bad boat.", "answer": "The Colander"}
    held = source(write(tmp_path / "held.jsonl", row), test_share=1)
    trained = source(write(tmp_path / "trained.jsonl", row), test_share=0)
    assert next(sources.read(trained)).answer
    assert causes(next(sources.read(side_by_side([held, trained])[1]))) == ["test-prompt"]


def test_the_split_is_near_its_share_and_a_larger_one_holds_a_smaller(tmp_path):
    rows = (
        {"question": f"Question {n}", "answer": f"Answer {n}", "lang": "en"} for n in range(2000)
    )
    file = write(tmp_path / "many.jsonl", *rows)
    small, large = (
        {each.id for each in read(file, **share) if each.game.split == "test"}
        for share in ({}, {"test_share": 0.2})
    )
    assert 70 < len(small) < 130 and small < large


@needs_links
def test_the_hub_name_reads_the_downloaded_files(tmp_path, monkeypatch):
    (blob := tmp_path / "blob").write_bytes((FOLDER / "images.zip").read_bytes())
    row = {"text": "猫の家", "question": None, "star": "3", "type": "I2T", "image": "cat-1"}
    folder = write(tmp_path / "snapshot" / "jp.jsonl", row).parent
    (folder / "images.zip").symlink_to(blob)  # As in the Hub's cache.
    monkeypatch.setattr("huggingface_hub.snapshot_download", lambda *_, **__: str(folder))
    (contest,) = map(contest_of, read("zhongshsh/CLoT-Oogiri-GO"))
    assert contest.licence == "CC-BY-4.0" and picture_bytes(contest.picture) == picture("cat")


def test_the_real_caption_contest():
    folder = Path(os.environ.get("INTERLEAVE_TEST_DATA", ""), "humour", "caption-contest")
    if not folder.is_dir():
        pytest.skip("INTERLEAVE_TEST_DATA holds no humour folder")
    found = read(folder)
    kinds = Counter((each.game.task, each.game.language, each.licence) for each in found)
    assert kinds == {("I2T", "en", "CC-BY-4.0"): 93}
    rows = (len(each.game.answers) + sum(o.rows for o in each.game.omitted) for each in found)
    assert sum(rows) == 48016


@pytest.mark.parametrize(
    ("captions", "language", "omitted"),
    [
        (
            ["Nice hat.", "Not again.", "这只猫今天早上把我的咖啡全都喝光了，然后去上班。"],
            "en",
            ["language"],
        ),
        (["好帽子", "又来了", "This cat drank all my coffee and then went to work."], "zh", []),
        (["好帽子", "又来了", "猫喝咖啡", "ねこがコーヒーをのんでしまいました"], "zh", []),
    ],
)
def test_one_caption_does_not_choose_a_contest_s_language(tmp_path, captions, language, omitted):
    rows = "".join(f"?,{caption},1\n" for caption in captions)
    (tmp_path / "jokes.csv").write_text(f"question,answer,likes\n{rows}", encoding="utf-8")
    [document] = read(tmp_path)
    assert (document.game.language, causes(document)) == (language, omitted)
