"""What holds for every source: its settings, links to folders, and the name of its folder."""

import shutil
import subprocess
from pathlib import Path

import pytest

import sources
from schemas.errors import InterleaveError
from tests.sources.marks import needs_git, needs_links

SAMPLES = Path(__file__).parents[2] / "samples"


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")


def read(kind, location):
    return list(sources.read(sources.parse_source(f"{kind}:{location}")))


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        ("design", "languages", ["zh"]),
        ("openstax", "test_share", 0.5),
        ("arxiv", "forms", ["example"]),
        ("pdf", "metadata_snapshot", "arxiv.json"),
        ("oogiri", "books", ["physics"]),
    ],
)
def test_a_setting_that_would_be_ignored_loads_but_is_not_run(kind, name, value):
    settings = sources.SourceSettings(kind=kind, location="anywhere", **{name: value})
    with pytest.raises(InterleaveError, match=f"`{name}` does nothing for the {kind} source"):
        sources.find(settings)


@needs_links
@pytest.mark.parametrize(("kind", "sample"), [("design", "design"), ("pdf", "notes")])
def test_a_linked_folder_is_counted_unless_it_is_read_anyway(tmp_path, kind, sample):
    own = shutil.copytree(SAMPLES / sample, tmp_path / "all" / "own")
    alone = read(kind, own.parent)
    (own.parent / "again").symlink_to(own)
    (own.parent / "more").symlink_to(SAMPLES / sample)
    [link] = [each for each in read(kind, own.parent) if each not in alone]
    assert link.reason.startswith("more: ") and "link to a folder" in link.reason


@pytest.mark.parametrize(
    ("kind", "sample"),
    [("design", "design"), ("pdf", "notes"), ("arxiv", "paper"), ("openstax", "textbook")],
)
def test_renaming_a_folder_moves_nothing_to_another_split(tmp_path, kind, sample):
    folder = shutil.copytree(SAMPLES / sample, tmp_path / "all" / "old")
    before = [each.section for each in read(kind, folder.parent)]
    folder = folder.rename(folder.with_name("new"))
    for location in (folder, folder.parent):
        assert [each.section for each in read(kind, location)] == before


@needs_git
def test_a_clone_keeps_its_ids_under_any_name(tmp_path):
    folder = shutil.copytree(SAMPLES / "design", tmp_path / "renamed")
    for arguments in (["init", "-q"], ["remote", "add", "origin", "git@example.org:a/shop.git"]):
        subprocess.run(["git", "-C", folder, *arguments], check=True)
    assert read("design", folder)[0].id.startswith("design:shop:")
