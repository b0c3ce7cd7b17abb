import json
from pathlib import Path

import fsspec
import pytest
from typer.testing import CliRunner

import interleave
from interleave.cli import app
from interleave.exports.destination import Destination
from schemas.errors import InterleaveError
from tests.exports.runs import contents


class Place:
    """A folder on disk or in fsspec's memory, with characters that a glob would read."""

    def __init__(self, url):
        self.url = url
        self._files = fsspec.get_mapper(url)
        self.write = self._files.__setitem__

    def contents(self):
        return {name: self._files.fs.cat_file(f"{self._files.root}/{name}") for name in self._files}


@pytest.fixture(params=["", "memory://"])
def place(request, tmp_path):
    return Place(f"{request.param}{tmp_path}/out [1]")


def test_exporting_again_leaves_nothing_stale_and_keeps_the_users_files(run, exported, place):
    theirs = {"notes.txt": b"a", "open/train/mine.jsonl": b"b", "open/images/00/x.png": b"c"}
    for name, content in theirs.items():
        place.write(name, content)
    for name in ("swift", "nanotron", "trl"):
        interleave.export(run, name, place.url)
        assert place.contents() == contents(exported(name)) | theirs


def test_an_edited_config_and_the_users_readme_are_kept(run, place):
    place.write("README.md", b"Mine")
    interleave.export(run, "trl", place.url)
    place.write("lora-open.yaml", b"edited: true")
    for name in ("trl", "trl", "chains"):
        notes = interleave.export(run, name, place.url).notes
        files = place.contents()
        assert (files["README.md"], files["lora-open.yaml"]) == (b"Mine", b"edited: true")
        ours = {"README.md.new"} | ({"lora-open.yaml.new"} if name == "trl" else set())
        assert {each for each in files if each.endswith(".new")} == ours
        assert all(each in " ".join(notes) for each in ours)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("open/train/part-00000.jsonl", "{}", "would be overwritten"),
        ("export.json", "{}", "no export wrote it"),
        ("export.json", '{"interleave_export": 2, "data": {}}', "newer Interleave"),
        ("export.json", '{"interleave_export": 1, "data": ["../other"]}', "is damaged"),
    ],
)
def test_a_file_in_the_way_stops_the_export(run, place, name, content, message):
    place.write(name, content.encode())
    with pytest.raises(InterleaveError, match=message):
        interleave.export(run, "jsonl", place.url)
    assert place.contents() == {name: content.encode()}


def full_disk(*_):
    raise OSError(28, "No space left on device")


def test_a_failure_while_writing_leaves_the_earlier_export_whole(run, tmp_path, monkeypatch):
    interleave.export(run, "jsonl", tmp_path)
    before = contents(tmp_path)
    monkeypatch.setattr("interleave.exports.writing.exported_png", full_disk)
    with pytest.raises(OSError, match="No space"):
        interleave.export(run, "swift", tmp_path)
    assert contents(tmp_path) == before


def test_a_failure_while_moving_is_marked_and_cleared_up(run, exported, place, monkeypatch):
    interleave.export(run, "trl", place.url)
    put = Destination._put
    with monkeypatch.context() as patch, pytest.raises(InterleaveError, match="No space"):
        patch.setattr(
            Destination, "_put", lambda *it: full_disk() if it[2].endswith(".yaml") else put(*it)
        )
        interleave.export(run, "swift", place.url)
    assert not json.loads(place.contents()["export.json"])["complete"]
    interleave.export(run, "megatron", place.url)
    assert place.contents() == contents(exported("megatron"))


def test_a_second_export_to_one_folder_is_refused(run, tmp_path):
    with Destination(str(tmp_path)).staging() as staging:
        with pytest.raises(InterleaveError, match="another export"):
            interleave.export(run, "jsonl", tmp_path)
        assert staging.is_dir()


def test_a_bad_url_is_named_without_its_password(run):
    with pytest.raises(InterleaveError, match="cannot export to nothing://place/x") as caught:
        interleave.export(run, "jsonl", "nothing://me:secret@place/x")
    assert "secret" not in str(caught.value)


def test_the_command_takes_a_url_and_a_mixture(run, tmp_path):
    arguments = ["export", str(run), "--format", "parquet", "--out", f"file://{tmp_path}"]
    done = CliRunner().invoke(app, [*arguments, "--share", "arxiv=50%", "--max-tokens", "9000"])
    assert done.exit_code == 0 and "trl sft --config lora-non-commercial.yaml" in done.stdout
    assert "arxiv has 22 tokens, short of the 4,500" in done.stderr
    assert Path(tmp_path, "non-commercial/train/part-00000.parquet").is_file()


def test_what_a_killed_export_left_is_cleared(run, exported, tmp_path):
    Place(str(tmp_path)).write(".interleave-export/files/open/train/part-00007.jsonl", b"{")
    interleave.export(run, "jsonl", tmp_path)
    assert contents(tmp_path) == contents(exported("jsonl"))
