import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from sources.arxiv.id_lists import BadLine, listed_ids
from tests.sources.arxiv.papers import texts, write


def entries(folder, content):
    found = listed_ids(write(folder, {"ids": content}) / "ids")
    return [each if isinstance(each, BadLine) else str(each.paper) for each in found]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff2312.02439\r\nhep-th/9901001\r\n\r\n",
        "# to read\n2312.02439  # not 1706.03762\n#1706.03762\nhep-th/9901001\n2312.02439",
        'My papers\nid;score\n"2312.02439";1234.567\n;\nhep-th/9901001;3',
        "1. [A](https://arxiv.org/abs/2312.02439)\n2. <https://arxiv.org/pdf/hep-th/9901001.pdf>",
        '[\n"2312.02439", "hep-th/9901001"\n]',
        "id\ttitle\r\n2312.02439\t跳跃\r\nhep-th/9901001\tB\r\n".encode("utf-16"),
        "id;title\n2312,02439;Café\nhep-th/9901001;B".encode("cp1252"),
    ],
)
def test_layouts(tmp_path, content):
    assert entries(tmp_path, content) == ["2312.02439", "hep-th/9901001"]


@given(
    serials=st.lists(st.integers(1, 9999).filter(lambda n: n % 100), unique=True),
    layout=st.sampled_from([("{}", "."), ("A title,{},7", "."), ("{};A title", ",")]),
)
def test_ids_that_became_numbers_are_restored(tmp_path_factory, serials, layout):
    ids = ["1706.03762", *(f"{m}.{n:0{d}}" for n in serials for m, d in (("0704", 4), ("2312", 5)))]
    row, point = layout
    lines = (row.format(repr(float(each)).replace(".", point)) for each in ids)
    assert entries(tmp_path_factory.getbasetemp(), "\n".join(lines)) == ids


@pytest.mark.parametrize(
    ("other", "line"),
    [
        ("1412.6980", "2312.0244"),  # The column may be rounded.
        ("1706.03760", "2312.0243"),  # The column is text, so a digit was left out.
        ("1706.03762", "2312.02"),
        ("1706.03762", "2312.024391"),
        ("1706.03762", "a title"),
    ],
)
def test_a_doubtful_id_is_not_guessed(tmp_path, other, line):
    _, bad = entries(tmp_path, f"{other}\n{line}")
    assert (bad.number, line in bad.cause) == (2, True)


def test_a_workbook_is_a_list_and_a_restored_id_is_said(arxiv, tmp_path):
    book = Workbook()
    for row in (["To read"], [], ["Title", "id"], ["A\nB", 1706.03762], ["C", 2312.0243]):
        book.active.append(row)
    book.save(tmp_path / "ids.xlsx")
    arxiv.add("1706.03762")
    arxiv.add("2312.02430")
    whole, restored = arxiv.read(tmp_path / "ids.xlsx")
    assert (whole.warnings, texts(restored)) == ((), ["Paper 2312.02430."])
    assert restored.warnings == ("ids.xlsx, line 5, has 2312.0243, which is taken for 2312.02430",)
