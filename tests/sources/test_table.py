"""Users' tables, in each format and in the layouts of well-known data sets."""

import csv
import datetime
import json
from base64 import b64encode
from io import BytesIO
from types import SimpleNamespace

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook
from PIL import Image, ImageDraw

import interleave
import sources
from gates.answer import against_source
from schemas.chain import Chain
from schemas.document import REDRAWN
from schemas.errors import InterleaveError
from sources.table.wording import with_maths
from tests import roles
from tests.servers import completion, mock_server
from tests.writing.made import PROBLEM, SOUND

WORKING = 'By Pythagoras, the "height" is 4 m;\nthe ladder is the hypotenuse.'
ROWS = [
    {"Problem": PROBLEM, "Solution": WORKING, "Answer": "4 m", "License": "cc-by-4.0"},
    {"Problem": "What is $6 \\cdot 7$?", "Solution": "", "Answer": 42, "License": "MIT"},
]


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / ".cache")


def png(number=0):
    picture, file = Image.new("RGB", (60 + number, 40), "white"), BytesIO()
    ImageDraw.Draw(picture).line((0, 0, 50, 30), "black", 3)
    picture.save(file, "PNG")
    return file.getvalue()


def saved(file, rows):
    file.parent.mkdir(parents=True, exist_ok=True)
    grid = [["My problems"], [], list(rows[0]), *(list(row.values()) for row in rows), []]
    if file.suffix == ".jsonl":
        file.write_text("".join(json.dumps(row) + "\r\n" for row in rows), "utf-8-sig")
    elif file.suffix == ".json":
        file.write_text(json.dumps({"name": "mine", "data": rows}, indent=1), "utf-8")
    elif file.suffix == ".parquet":
        pq.write_table(pa.Table.from_pylist(rows), file)
    elif file.suffix == ".xlsx":
        book = Workbook()
        for row in grid:
            book.active.append(row)
        book.save(file)
    else:
        with file.open("w", newline="", encoding="utf-16") as stream:
            csv.writer(stream, delimiter=";" if file.suffix == ".csv" else "\t").writerows(grid)
    return file


def read(location, **more):
    return list(sources.read(sources.SourceSettings(kind="table", location=str(location), **more)))


def said(document, part):
    return [block.text for block in document.blocks if block.part == part]


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_every_format_gives_the_same_documents(tmp_path, suffix):
    rows = [row | {"Answer": str(row["Answer"])} for row in ROWS] if suffix == "parquet" else ROWS
    worked, bare = read(saved(tmp_path / f"mine.{suffix}", rows))
    assert (worked.form, worked.licence, worked.answer) == ("example", "CC-BY-4.0", "4 m")
    assert said(worked, "problem") + said(worked, "solution") == [PROBLEM, WORKING, "Answer: 4 m"]
    assert (bare.form, bare.licence, bare.answer) == ("exercise", "MIT", "42")


def test_gsm8k_and_numinamath(tmp_path):
    rows = [
        {"question": "Pens cost $2. Al has $9.", "answer": "He has 9-2=<<9-2=7>>7 left.\n#### 7"},
        {
            "source": "aops",
            "problem": r"Halve \( 1 \).",
            "solution": r"It is $\boxed{\frac{1}{2}}$.",
        },
        {
            "problem": "Show it. ![](https://a.example/1.jpg)",
            "solution": "So it is.",
            "answer": "proof",
        },
    ]
    gsm, numina, proof = read(saved(tmp_path / "a.jsonl", rows))
    assert said(gsm, "problem") == [r"Pens cost \$2. Al has \$9."]
    assert (said(gsm, "solution")[0], gsm.answer) == ("He has 9-2=7 left.", "7")
    assert (said(numina, "problem"), numina.answer) == (["Halve $1$."], r"$\frac{1}{2}$")
    assert proof.answer is None and "picture" in proof.holes[0]


@pytest.mark.parametrize(
    ("typed", "spelt"),
    [
        ("3$ or $5-$10", r"3\$ or \$5-\$10"),
        ("$2x$ and $ y $ and $3 + x^2 $", None),
        (r"$5 for $x$ and \$2", r"\$5 for $x$ and \$2"),
        (r"$$a \\[2pt] b$$", None),
    ],
)
def test_money_is_not_maths(typed, spelt):
    assert with_maths(typed) == (spelt or typed)


@settings(derandomize=True, max_examples=30, deadline=None)
@given(st.lists(st.text('a1 ,;"\n\t中', min_size=1).map("Q{}?".format), min_size=1, max_size=5))
def test_any_text_comes_back_from_a_csv_file(tmp_path_factory, problems):
    file = tmp_path_factory.getbasetemp() / "any/a.csv"
    found = read(saved(file, [{"problem": each, "answer": "x"} for each in problems]))
    assert [said(each, "problem") for each in found] == [[each] for each in problems]


def test_scienceqa_and_geometry3k_as_their_authors_ship_them(tmp_path):
    row = {"question": "Which is north?", "choices": ["Ohio", "Utah"], "answer": 1, "hint": "Look."}
    row |= {"skill": "Read a map", "image": "image.png", "lecture": "Maps."}
    row |= {"solution": "Utah is higher on the map."}
    (tmp_path / "problems.json").write_text(
        json.dumps({"7": row | {"split": "train"}, "8": row | {"split": "test", "image": None}})
    )
    for folder in tmp_path / "images/train/7", tmp_path / "geo/11":
        folder.mkdir(parents=True)
    (tmp_path / "images/train/7/image.png").write_bytes(png())
    (tmp_path / "geo/11/img_diagram.png").write_bytes(png(1))
    data = {"id": 11, "problem_text": "Find x.", "choices": ["30", "60"], "answer": "B"}
    (tmp_path / "geo/11/data.json").write_text(json.dumps(data, indent=2))
    geometry, science, held_out = read(tmp_path)
    assert (geometry.answer, len(geometry.figures)) == ("(B) 60", 1)
    assert said(science, "problem") == ["Which is north?", "(A) Ohio\n(B) Utah", "Figure 1"]
    assert (science.answer, said(science, "context")) == ("(B) Utah", ["Look."])
    assert "test split" in held_out.holes[0]
    answers = {
        "B": "equal",
        "(B) 60": "equal",
        "60.0": "equal",
        "A": "different",
        "30": "different",
    }
    assert {x: against_source(Chain(steps=(), answer=x), geometry) for x in answers} == answers


def test_a_choice_by_number_is_read_only_if_the_table_shows_how_it_counts(tmp_path):
    rows = [{"question": f"Q{n}", "A": "x", "B": "y", "C": "z", "answer": n} for n in (1, 3)]
    assert [each.answer for each in read(saved(tmp_path / "a.csv", rows))] == ["(A) x", "(C) z"]
    assert "give the letter" in read(saved(tmp_path / "a.csv", rows[:1]))[0].reason


def test_a_typed_number_alone_does_not_show_how_choices_count(tmp_path):
    rows = [{"question": "Q", "choices": ["x", "y", "z"], "answer": 1}]
    assert "give the letter" in read(saved(tmp_path / "a.jsonl", rows))[0].reason


def test_what_well_known_layouts_keep_beside_the_question(tmp_path):
    rows = [
        {"question": "Al pays $ 9 of $12. Left?", "answer": "12 - $ 9 = $3\n#### 3"},
        {"table_title": "Pies", "table": "Mon | 3", "question": "How many?", "answer": "3"},
        {"problem": "Find the area.\n[asy]\ndraw(unitcircle);\n[/asy]", "answer": r"\pi"},
        {"problem": "Sum them.", "solution": "So we", "solution_is_valid": "Incomplete"},
        {"problem_text": r"Find \angle A.", "annotat_text": r"Find $\angle A$.", "answer": "B"}
        | {"choices": ["2", r"2 \sqrt { 3 }"], "data_type": "val"},
    ]
    money, tabled, drawn, invalid, geometry = read(saved(tmp_path / "a.jsonl", rows))
    assert said(money, "solution")[0] == r"12 - \$ 9 = \$3"
    assert said(tabled, "context") == ["Pies\nMon | 3"]
    assert (said(drawn, "problem"), drawn.answer) == (["Find the area.", "Figure 1"], r"$\pi$")
    assert drawn.figures[0].markup == f"{REDRAWN}Asymptote:\ndraw(unitcircle);"
    assert invalid.holes == ("its solution_is_valid is 'Incomplete'",)
    assert said(geometry, "problem")[0] == r"Find $\angle A$."
    assert geometry.answer == r"(B) $2 \sqrt { 3 }$" and "val split" in geometry.holes[0]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize(
    ("label", "answer", "is_total"),
    [("合计", 0.3, True), ("Name a share", 0.4, False), ("What share is left?", 0.3, False)],
)
def test_a_closing_total_is_counted_and_is_no_problem(tmp_path, suffix, label, answer, is_total):
    rows = [{"problem": f"Share {n}?", "answer": x} for n, x in enumerate([0.1, "none", 0.2])]
    *_, last = read(saved(tmp_path / f"a.{suffix}", [*rows, {"problem": label, "answer": answer}]))
    assert ("the total" in getattr(last, "reason", "")) == is_total


def test_pictures_are_embedded_or_within_the_folder(tmp_path):
    (tmp_path / "secret.png").write_bytes(png())
    cells = [f"data:image/png;base64,{b64encode(png()).decode()}", "Pics\\A.PNG", "../secret.png"]
    file = saved(
        tmp_path / "t/a.jsonl", [{"problem": "x?", "answer": 1, "image": x} for x in cells]
    )
    (tmp_path / "t/pics").mkdir()
    (tmp_path / "t/pics/a.png").write_bytes(png(1))
    embedded, named, outside = read(file)
    assert [Image.open(each.figures[0].files[0]).width for each in (embedded, named)] == [60, 61]
    assert not outside.figures and "not in the table's folder" in outside.holes[0]


def test_a_bad_row_or_file_is_counted_and_a_wrong_source_stops_at_once(tmp_path):
    file = saved(tmp_path / "train.jsonl", ROWS)
    file.write_bytes(file.read_bytes() + b"{broken\n")
    saved(tmp_path / "test.jsonl", ROWS)
    saved(tmp_path / "dates.xlsx", [{"problem": "3 of 4?", "answer": datetime.date(2026, 3, 4)}])
    saved(tmp_path / "other.csv", [{"Aufgabe": "Wie viel?", "Ergebnis": "3"}])
    reasons = [getattr(each, "reason", "") for each in read(tmp_path)]
    causes = "row 4: a cell holds the date", "no problem column", "held out", "", "", "line 3"
    assert all(cause in reason for cause, reason in zip(causes, reasons, strict=True))
    with pytest.raises(InterleaveError, match=r"other\.csv: .*'Aufgabe'.*set columns\.problem"):
        sources.find(sources.parse_source(f"table:{tmp_path / 'other.csv'}"))
    mapped = read(tmp_path / "other.csv", columns={"problem": "aufgabe", "answer": "Ergebnis"})
    assert mapped[0].answer == "3"


def test_a_row_beats_its_folder_which_beats_the_setting(tmp_path):
    rows = [
        {"problem": "One?", "answer": 1},
        {"problem": "Two?", "answer": 2, "licence": "my own terms"},
        {"problem": "Three? © 2020 Acme. All rights reserved.", "answer": 3},
        {"problem": f"Is ghp_{'aB3d' * 9} safe?", "answer": "no", "licence": "CC BY-NC 4.0"},
    ]
    file = saved(tmp_path / "a.jsonl", rows)
    assert [read(file, licence=x)[0].licence for x in (None, "MIT")] == ["unknown", "MIT"]
    (tmp_path / "README.md").write_text("---\nlicense: cc-by-sa-4.0\n---\n")
    found = read(file, licence="MIT")
    assert [x.licence for x in found] == ["CC-BY-SA-4.0", "unknown", "unknown", "CC-BY-NC-4.0"]
    assert "aB3d" not in found[3].model_dump_json()
    (tmp_path / "LICENSE").write_text("MIT License")
    (tmp_path / "README.md").write_text("The data set is licensed under CC BY-NC-SA 4.0.")
    assert read(file)[0].licence == "CC-BY-NC-SA-4.0"


def test_a_data_set_comes_down_a_file_at_a_time(tmp_path, monkeypatch):
    names, fetched = ["README.md", "main/train-0.jsonl", "main/train-1.jsonl", "b/train.jsonl"], []

    def download(repo_id, filename, *, repo_type, revision, local_dir):
        fetched.append(filename)
        saved((local_dir / filename).with_suffix(".jsonl"), [{"problem": "x?", "answer": 1}])
        (local_dir / "README.md").write_text("---\nlicense: mit\n---\n")

    about = SimpleNamespace(sha="abc", siblings=[SimpleNamespace(rfilename=x) for x in names])
    monkeypatch.setattr("huggingface_hub.dataset_info", lambda name, revision: about)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", download)
    items = sources.read(sources.parse_source("table:some/sums/main"))
    first = next(items)
    assert (first.licence, fetched) == ("MIT", names[:2])
    assert first.origin.endswith("some/sums/blob/abc/main/train-0.jsonl#line-1")
    assert len(list(items)) == 1


def ran(file, out, critic=roles.accepting):
    asked = []

    def handler(request):
        asked.append((role := roles.role_of(request), text := roles.text_of(request)))
        if role == "describe":
            return completion("A black line runs down from the top left corner of a white sheet.")
        return completion(critic(text) if role == "critic" else SOUND)

    with mock_server(handler, sees=True) as server:
        recipe = interleave.Recipe(
            sources=[{"kind": "table", "location": str(file), "licence": "MIT"}],
            model={"name": server.model, "base_url": server.base_url},
            writer={"triage": False},
            gates={"planted_faults": 0},
        )
        interleave.run(recipe, out)
    return list(interleave.outcomes(out)), asked


def test_no_row_ships_unverified_and_pictures_tell_rows_apart(tmp_path):
    rows = [
        {"problem": "<image>Find x.", "answer": f"{n} m", "images": [{"bytes": png(n)}]}
        for n in range(5)
    ]
    rows.append({"problem": "How high is the moon?", "answer": None, "images": []})
    outcomes, asked = ran(saved(tmp_path / "a.parquet", rows), tmp_path / "run")
    assert [x.cause for x in outcomes] == ["solution/wrong"] * 4 + ["", "completeness/no-solution"]
    assert not any("2 m" in text or "moon" in text for role, text in asked if role == "write")


def test_interleaved_rows_are_checked_described_and_judged(tmp_path):
    def thinkmorph(number, second):
        row = {"question": f"How long is line {number}?", "answer": "5"}
        row |= {"problem_image_0": {"bytes": png(number)}, "reasoning_image_0": {"bytes": png(9)}}
        return row | {"resoning_thought_0": "I mark its ends.", "resoning_thought_1": second}

    rows = [
        thinkmorph(*each) for each in enumerate(["It spans 5.", "So $2 + 2 = 5$.", "Whatever."])
    ]
    saved(tmp_path / "t/a.parquet", rows)
    trace = "THOUGHT 0: Shade.\n<image_start>[reasoning_image_1]<image_end>\nTHOUGHT 1: Half."
    zebra = {
        "Question": "What share? <image_start>[problem_image_1]<image_end>",
        "Final Answer": "1/2",
    }
    zebra |= {"Text Reasoning Trace": trace, "problem_image_1": png(5), "problem_image_2": None}
    saved(tmp_path / "t/b.parquet", [zebra | {"reasoning_image_1": png(6)}])
    turns = [
        "<think>Fold it.\n[IMAGE] <A fold.></think><image_start>",
        "<image_end><think>Two layers.</think><answer>2</answer>",
    ]
    bagel = {"instruction_list": ["How many layers?"], "output_text_list": turns}
    saved(tmp_path / "t/c.parquet", [bagel | {"image_list": [png(7), png(8)]}])

    def critic(text):
        return roles.rejecting(5, "junk") if "Whatever" in text else roles.accepting(text)

    outcomes, asked = ran(tmp_path / "t", tmp_path / "run", critic)
    assert [x.cause for x in outcomes] == ["", "arithmetic/false-equality", "critic/junk", "", ""]
    for each in outcomes:
        assert [step.role for step in each.chain.steps] == [
            None,
            "given",
            None,
            "reasoning",
            None,
            None,
        ]
    assert outcomes[3].chain.steps[2].text == "Shade."
    assert outcomes[3].chain.steps[3].text.startswith("A black line")
    assert "write" not in dict(asked)
    source = {"kind": "table", "location": str(tmp_path / "t/b.parquet"), "licence": "MIT"}
    report = interleave.run(interleave.Recipe(sources=[source]), tmp_path / "bare")
    assert [each.cause for each in report.causes] == ["figure/undescribed"]
