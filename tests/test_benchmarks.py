import csv
import json
from contextlib import suppress

import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from interleave.gating.benchmarks import read_questions
from schemas.errors import InterleaveError


def read(folder, name, content):
    path = folder / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(place.removeprefix(f"{path} "), text) for place, text in read_questions([path])]


@pytest.mark.parametrize(
    ("name", "content", "place"),
    [
        ("a.jsonl", '\ufeff\r\n{"Question": "Why, then?", "answer": "x"}\r\n\r\n', "line 2"),
        ("a.jsonl", '{"problem": "7", "prompt": "Why, then?"}', "line 1"),
        ("a.jsonl", '{"question": "Why, then?", "prompt": "Q: Why, then? A:"}', "line 1"),
        ("a.jsonl", '{"question": {"stem": "Why, then?", "choices": []}}', "line 1"),
        ("a.jsonl", '{"input": [{"role": "user", "content": "Why, then?"}]}', "line 1"),
        ("a.json", '[{"query": "Why, then?"}]', "row 1"),
        ("a.json", '{"tags": ["maths"], "examples": [{"input": "Why, then?"}]}', "row 1"),
        ("a.json", '{"id7": {"problem": "Why, then?"}}', "row 1"),
        ("a.json", '{"questions": ["Why, then?"]}', "row 1"),
        ("a.CSV", '\ufeffid,QUESTION \r\n\r\n,\r\n1,"Why, then?"\r\n', "row 4"),
        ("a.csv", "Questions;\n\nid;Problem\n1;Why, then?\n", "row 4"),
        ("a.csv", "sep=;\nquestion_text;answer\nWhy, then?;1,5\n", "row 3"),
        ("a.csv", "question\nWhy, then?\n", "row 2"),
        ("a.tsv", "prompt\tanswer\nWhy, then?\tx\n", "row 2"),
        ("a.txt", "\r\nWhy, then?\r\n", "line 2"),
        ("a.txt", "Why, then?".encode("utf-16"), "line 1"),
    ],
)
def test_reads_each_form(name, content, place, tmp_path):
    assert read(tmp_path, name, content) == [(place, "Why, then?")]


def test_reads_parquet(tmp_path):
    table = pyarrow.table({"id": [1, 2], "Problem": [None, "Why?"]})
    pyarrow.parquet.write_table(table, path := tmp_path / "a.parquet")
    assert list(read_questions([path])) == [(f"{path} row 2", "Why?")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl", "", "no question"),
        ("a.jsonl", '{"question": "Why?"}\n{"question": \n', "line 3"),
        ("a.jsonl", '{"question": "Why?"}\n{"text": "How?"}', "line 2 has no question"),
        ("a.jsonl", '{"question": "Why?", "problem": "How?"}', "question or its problem"),
        ("a.csv", "question,question\nWhy?,How?", "question or its question"),
        ("a.csv", "Why?,A\nHow?,B", "header"),
        ("a.csv", "question,answer\n", "no question"),
        ("a.csv", "question,answer\nWhy, then?,x", "row 2 has more cells"),
        ("a.csv", 'question,answer\n"Why?,x\nHow?,y', "line 2"),
        ("a.csv", "question\nCafé?".encode("cp1252"), "UTF-8"),
        ("a.txt", "Why é?".encode("cp1252"), "UTF-8"),
        ("a.parquet", "not parquet", "Parquet"),
        ("a.xlsx", "", "must end in"),
    ],
)
def test_names_the_file_and_the_cause(name, content, cause, tmp_path):
    with pytest.raises(InterleaveError, match=f"{name}: .*{cause}"):
        read(tmp_path, name, content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InterleaveError, match=r"a\.csv: .*No such file"):
        list(read_questions([tmp_path / "a.csv"]))


QUESTIONS = st.lists(st.text('ab ,;\t"\n|物\u2028').map("Why {}?".format), min_size=1, max_size=4)


@given(QUESTIONS, st.sampled_from(",;\t"))
def test_what_is_written_is_read(tmp_path_factory, questions, delimiter):
    folder = tmp_path_factory.getbasetemp()
    with (folder / "a.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "question"), *enumerate(questions)])
    rows = (json.dumps({"question": each}, ensure_ascii=False) for each in questions)
    (folder / "a.jsonl").write_text("\n".join(rows), encoding="utf-8")
    found = read_questions([folder / "a.csv", folder / "a.jsonl"])
    assert [text for _, text in found] == questions * 2


@given(st.text('{}[]",:;\n1 ').map(lambda text: text.replace("1", "question")))
def test_rubbish_never_crashes(tmp_path_factory, text):
    for name in "b.csv", "b.json":
        with suppress(InterleaveError):
            read(tmp_path_factory.getbasetemp(), name, text)
