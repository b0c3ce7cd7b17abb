import csv
import io
import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

import interleave
from bench.audit.runs import made_up, write_run
from interleave import InterleaveError
from interleave.audit.tables import read_table
from interleave.storage.reviews import Review
from tests.audit.helpers import (
    ACCEPT,
    LEAK,
    batch,
    in_shards,
    judge,
    outcomes,
    reviews_by,
    rewritten,
)

TYPED = [
    {"verdict": "accept", "reviewer": "Ann"},
    {"verdict": "reject", "reason": "wrong answer", "note": "off; by, one\nreally"},
    {"needless images": "1"},
]
MEANT = [
    ACCEPT,
    Review(verdict="reject", reason="wrong-answer", note=TYPED[1]["note"]),
    Review(images={"1": "needless"}),
    *[None] * 5,
]


def filled(run, typed=TYPED, encoding="utf-8", title="", change=str, **dialect):
    (path := run.parent / "sheet.csv").unlink(missing_ok=True)
    interleave.review_export(run, path)
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    writer = csv.writer(text := io.StringIO(title), **dialect)
    text.seek(len(title))
    writer.writerow(map(change, rows[0]))
    for row, cells in zip(rows, [*typed, *[{}] * 8], strict=False):
        cells = row | cells
        writer.writerows([[v if k == "note" else change(v) for k, v in cells.items()], [""] * 12])
    path.write_bytes(text.getvalue().encode(encoding, "replace"))
    return path


@pytest.mark.parametrize(
    "saved",
    [
        {"delimiter": ";", "encoding": "utf-8-sig", "change": str.upper},
        {"delimiter": "\t", "title": "Audit, May\r\n\r\n", "change": " {} ".format},
        {"delimiter": ";", "encoding": "cp1252", "title": "sep=;\n"},
        {"delimiter": "\t", "encoding": "utf-16"},
    ],
)
def test_a_sheet_as_excel_saves_it_gives_the_same_verdicts(run, saved):
    found = interleave.review_import(run, sheet := filled(run, **saved))
    assert (found.added, found.blank, found.problems) == (3, 5, ())
    assert reviews_by(run, "ann") == MEANT and len(in_shards(run)) == 38
    assert interleave.review_import(run, sheet).unchanged == 3


def test_a_workbook_goes_out_and_comes_back(run, tmp_path):
    interleave.review_export(run, path := tmp_path / "batch.XLSX", reviewer="Ann")
    sheet = (book := load_workbook(path)).active
    columns = {cell.value: cell.column for cell in sheet[1]}
    rows = {cell.value: cell.row for cell in sheet["A"]}
    for number, cells in enumerate([*TYPED[:2], {"needless images": 1.0}], start=1):
        for name, value in cells.items():
            sheet.cell(rows[str(number)], columns[name], value)
    book.create_sheet("Notes", 0)
    book.save(path)
    assert interleave.review_import(run, path).added == 3
    assert reviews_by(run, "ann") == MEANT
    with pytest.raises(InterleaveError, match="may hold verdicts"):
        interleave.review_export(run, path)


def test_each_bad_row_is_named_and_the_rest_come_in(run):
    typed = [
        {"verdict": "maybe"},
        {"verdict": "accept", "reason": "leak"},
        {"verdict": "accept", "fingerprint": "1.2E+31"},
        {"wrong images": "7"},
        {"verdict": "accept", "note": "café"},
        {"verdict": "reject", "reason": "too dull"},
        {"verdict": "reject", "fingerprint": "text-" + "0" * 32, "id": "elsewhere"},
        {"reason": "too long"},
    ]
    found = interleave.review_import(run, filled(run, typed, "cp1252"), reviewer="bob")
    causes = "neither accept", "yet gives", "fingerprint", "no image '7'", "not UTF-8", "no verdict"
    for row, problem, cause in zip((1, 2, 3, 4, 5, 8), found.problems, causes, strict=True):
        assert f"row {2 * row}: " in problem and cause in problem
    assert (found.added, found.outdated, found.blank) == (1, 1, 0)
    assert reviews_by(run, "bob")[5] == Review(verdict="reject", reason="other", note="too dull")


def test_a_sheet_in_a_windows_code_page_takes_its_name(run):
    sheet = filled(run, [{"verdict": "✓", "reviewer": "张三"}, {"verdict": "Fail"}], "gb18030")
    assert interleave.review_import(run, sheet).added == 0
    assert interleave.review_import(run, sheet, encoding="gb18030").added == 2
    assert reviews_by(run, "张三")[:2] == [ACCEPT, Review(verdict="reject", reason="other")]
    with pytest.raises(InterleaveError, match="no encoding"):
        interleave.review_import(run, sheet, encoding="ansi-ish")


def test_a_long_chain_fits_its_rows_and_any_of_them_takes_the_verdict(tmp_path):
    (outcome,) = made_up("openstax", 1)
    lines = [f"Line {number}." for number in range(90)]
    run = write_run(tmp_path / "run", [rewritten(outcome, "\n".join(lines))])
    interleave.review_export(run, path := tmp_path / "a.xlsx", reviewer="ann")
    header, *rows = (book := load_workbook(path)).active.rows
    rows = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
    texts = [row["chain"].value for row in rows]
    assert max(text.count("\n") for text in texts) < 25
    assert "\n".join(texts).endswith("\n".join(lines))
    rows[0]["helpful images"].value, rows[1]["note"].value = "1", "long"
    rows[-1]["verdict"].value = "reject"
    book.active["M1"] = book.active["N1"] = "Remark"
    book.save(path)
    found = interleave.review_import(run, path)
    assert (found.added, found.blank, found.problems) == (1, 0, ())
    assert reviews_by(run, "ann") == [
        Review(verdict="reject", reason="other", note="long", images={"1": "helpful"})
    ]


def test_no_sheet_takes_back_a_rejection_unless_it_is_told_to(run):
    interleave.review_import(run, old := filled(run, [TYPED[0], TYPED[0]]))
    judge(run, "ann", batch(run), [LEAK, marked := Review(images={"1": "wrong"})])
    again = interleave.review_import(run, old)
    assert (again.changed, again.superseded, again.problems) == (0, 2, ())
    noted = interleave.review_import(run, filled(run, [{"note": "hm"}]), reviewer="ann")
    assert noted.changed == 1
    assert reviews_by(run, "ann")[:2] == [LEAK.model_copy(update={"note": "hm"}), marked]
    saved_anew = filled(run, [TYPED[0], TYPED[0]], delimiter=";")
    problems = interleave.review_import(run, saved_anew).problems
    assert len(problems) == 2 and "--withdraw" in problems[0] and len(in_shards(run)) == 38
    assert interleave.review_import(run, saved_anew, withdraw=True).changed == 2
    assert len(in_shards(run)) == 40 and reviews_by(run, "ann")[0].note == "hm"


def test_an_old_sheet_does_not_bring_back_a_withdrawn_rejection(run):
    interleave.review_import(run, old := filled(run, [{"reason": "leak", "reviewer": "ann"}]))
    judge(run, "ann", batch(run), [ACCEPT])
    assert interleave.review_import(run, old).superseded == 1 and len(in_shards(run)) == 40


def test_a_sheet_meant_for_one_reviewer_is_filed_under_the_one_who_is_named(run):
    judge(run, "ann", batch(run), [LEAK])
    sheet = filled(run, [TYPED[0], *[{"reviewer": "Ann"}] * 7])
    assert interleave.review_import(run, sheet, reviewer="Fred").reviewers == ("fred",)
    assert (reviews_by(run, "ann")[0], reviews_by(run, "fred")[0]) == (LEAK, ACCEPT)
    two = filled(run, [TYPED[0], TYPED[0] | {"reviewer": "bob"}])
    with pytest.raises(InterleaveError, match="signed by ann, bob"):
        interleave.review_import(run, two, reviewer="fred")


def test_nan_is_a_name_unless_the_sheet_writes_it_for_blanks(run):
    for name in "Nan", "nan", "Na":
        found = interleave.review_import(run, filled(run, [TYPED[0] | {"reviewer": name}]))
        assert found.reviewers == (name.lower(),)
    by_pandas = filled(run, [TYPED[0], {"verdict": "accept"}], change=lambda cell: cell or "nan")
    assert interleave.review_import(run, by_pandas).reviewers == ("ann",)


def test_a_sheet_that_comes_back_after_a_rerun_still_holds_its_rejections_out(run):
    sheet, chains = filled(run), batch(run)
    write_run(run, [rewritten(each, f"New {each.id}.") for each in outcomes()])
    found = interleave.review_import(run, sheet)
    assert (found.added, found.outdated, found.held) == (0, 3, 2)
    assert {each.id for each in chains} - in_shards(run) == {chains[1].id, chains[2].id}


def test_of_two_rows_that_differ_the_rejection_stands(run):
    twin = {"verdict": "reject", "fingerprint": f"text-{batch(run)[0].text_hash}"}
    found = interleave.review_import(run, filled(run, [TYPED[0], twin]))
    left_out, _, standing = found.problems[0].partition(": ann judged it otherwise in ")
    assert left_out.endswith("row 2") and standing.endswith("row 4, which stands")
    assert reviews_by(run, "ann")[0].verdict == "reject"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ({"verdict": "accept"}, "whose verdicts"),
        (TYPED[0] | {"fingerprint": "text-" + "0" * 32}, "another run's"),
    ],
)
def test_a_sheet_that_cannot_be_placed_is_refused(run, typed, cause):
    with pytest.raises(InterleaveError, match=cause):
        interleave.review_import(run, filled(run, [typed]))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from([b"", b"PK", b"verdict,fingerprint\n"]), st.binary(max_size=60))
def test_any_file_gives_rows_or_one_line(tmp_path, start, rest):
    (path := tmp_path / "any").write_bytes(start + rest)
    try:
        rows = read_table(path, ["verdict", "fingerprint"])
    except InterleaveError as error:
        assert str(path) in str(error) and "\n" not in str(error)
    else:
        assert all(set(row) <= {"verdict", "fingerprint"} for _, row in rows)


def test_no_text_becomes_a_formula_and_none_is_cut(tmp_path):
    (outcome,) = made_up("openstax", 1)
    long = rewritten(outcome, 'a;=1+1\n=2+2\t@x;"=3\x07' + "=" * 40_000 + "the end")
    run = write_run(tmp_path / "run", [long.model_copy(update={"id": "=HYPERLINK(1)"})])
    interleave.review_export(run, tmp_path / "a.csv")
    interleave.review_export(run, tmp_path / "a.xlsx")
    for separator in ",;\t":
        with (tmp_path / "a.csv").open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=separator) for cell in row]
        assert not any(re.match("[=+@]", cell) for cell in cells)
    cells = [
        cell for row in load_workbook(tmp_path / "a.xlsx").active for cell in row if cell.value
    ]
    assert {cell.data_type for cell in cells} == {"s"}
    assert max(len(cell.value) for cell in cells) < 32_767
    assert any(cell.value.endswith("the end") for cell in cells)
    assert interleave.review_import(run, tmp_path / "a.xlsx").blank == 1
