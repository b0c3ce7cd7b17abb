"""What a new user gets wrong, and what they are told."""

import pytest

import interleave
from interleave import InterleaveError
from interleave.commands.printing import print_report
from interleave.storage.ledger import LEDGER_FILE
from interleave.terminal import progress
from schemas.extras import require
from schemas.files import user_path
from tests.audit.helpers import eventually
from tests.samples import SOURCE
from tests.servers import completion, failure, mock_server


@pytest.fixture(scope="module")
def empty(tmp_path_factory):
    """A run of one design without a licence, and a book of which the model refuses all."""
    folder = tmp_path_factory.mktemp("mistakes")
    (folder / "mine.md").write_text("# Design of a cache\n\nIt keeps what was read last.\n")
    sources = [f"design:{folder / 'mine.md'}", SOURCE]
    with mock_server(lambda _: failure(400, "No.")) as server:
        served = {"model": server.model, "base_url": server.base_url}
        interleave.run(sources, folder / "runs" / "a", limit=2, **served)
    return folder / "runs" / "a"


def test_a_report_counts_each_source_and_says_that_there_is_nothing(empty, capsys):
    print_report(interleave.report(empty), empty)
    said = capsys.readouterr().out
    assert "design 0 of 1" in said and "No chain was accepted" in said
    assert "for your own files, set licence" in said


def test_one_of_a_thing_has_no_plural(empty, capsys):
    print_report(interleave.report(empty).model_copy(update={"documents": 1}), empty)
    assert " 1 document\n" in capsys.readouterr().out


@pytest.mark.parametrize("near", ["..", "report.json"])
def test_a_path_next_to_a_run_names_the_run(empty, near):
    with pytest.raises(InterleaveError, match=r"did you mean .*a\?$"):
        interleave.report((empty / near).resolve())


def test_a_stopped_run_is_told_from_a_missing_one(tmp_path):
    with pytest.raises(InterleaveError, match="no such folder"):
        interleave.show(tmp_path / "typo")
    (tmp_path / LEDGER_FILE).touch()
    with pytest.raises(InterleaveError, match="the same command finishes it"):
        interleave.render(tmp_path)


def test_a_tilde_is_the_home_folder(empty, tmp_path, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(empty.parent))
    monkeypatch.chdir(tmp_path)
    interleave.extract(SOURCE, "~/documents.jsonl", limit=1)
    assert (empty.parent / "documents.jsonl").is_file() and not any(tmp_path.iterdir())
    assert interleave.report("~/a") == interleave.report(empty)
    assert user_path("~$batch.xlsx").name.endswith("batch.xlsx")


def test_extract_and_check_replace_no_file_but_their_own(tmp_path):
    (recipe := tmp_path / "job.toml").write_text("limit = 5")
    documents = tmp_path / "a.jsonl"
    for _ in range(2):
        assert interleave.extract(SOURCE, documents, limit=1) == (1, [])
    with pytest.raises(InterleaveError, match="did not write it"):
        interleave.extract(SOURCE, recipe)
    with pytest.raises(InterleaveError, match="did not write it"):
        interleave.check(recipe, documents)
    with pytest.raises(InterleaveError, match="is a folder"):
        interleave.extract(SOURCE, tmp_path)
    with pytest.raises(InterleaveError, match="is a folder"):
        interleave.check(tmp_path, tmp_path / "b.jsonl")
    assert recipe.read_text() == "limit = 5"


def test_an_argument_that_can_select_nothing_is_refused(empty, tmp_path):
    with pytest.raises(InterleaveError, match="unknown status reject"):
        list(interleave.outcomes(empty, "reject"))
    with pytest.raises(InterleaveError, match="within OpenStax books"):
        interleave.extract("pdf:notes.pdf", tmp_path / "a.jsonl", chapters=[3])
    with pytest.raises(InterleaveError, match=r"shares\.design"):
        interleave.export(empty, "jsonl", tmp_path, shares={"design": "a fifth"})


def test_generated_tasks_come_in_the_language_that_is_asked_for(tmp_path):
    interleave.run("tasks:die", tmp_path, limit=4, language="English")
    assert [each.chain.language for each in interleave.outcomes(tmp_path)] == ["en"] * 4


def test_a_page_of_the_users_own_is_not_overwritten(tmp_path):
    with mock_server(lambda _: completion("Answer: 1")) as server:
        served = {"base_url": server.base_url, "style": "descriptions", "out": tmp_path}
        for _ in "first", "again":
            interleave.solve("One?", server.model, **served)
        (tmp_path / "index.html").write_text("mine")
        with pytest.raises(InterleaveError, match="choose another --out"):
            interleave.solve("One?", server.model, **served)
        with pytest.raises(InterleaveError, match="choose another --out"):
            interleave.evaluate("tasks:die", server.model, limit=1, **served)
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_log_shows_that_a_slow_stage_is_alive(capsys, monkeypatch):
    monkeypatch.setattr(progress, "_LOG_SECONDS", 0.01)
    with progress.run_progress(True) as display:
        display.stage("Writing", 1200)
        eventually(lambda: "Writing 0 of 1,200\n" in capsys.readouterr().err)


def test_a_missing_library_names_its_extra():
    with pytest.raises(InterleaveError, match=r'needs absent, .* install "interleave\[ray\]"$'):
        require("ray", "json", "absent")
