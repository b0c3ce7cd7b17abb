"""Paths that a document names."""

from pathlib import Path, PureWindowsPath

from hypothesis import given
from hypothesis import strategies as st

from sources.paths import existing, inside, portable
from tests.sources.marks import needs_links


def test_paths_stay_inside(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    assert inside(root, Path("a/../b")) == root / "b"
    for path in ("../root2", tmp_path / "b", "a\0b"):
        assert inside(root, Path(path)) is None


@needs_links
def test_no_spelling_of_a_link_leads_out(tmp_path):
    root = tmp_path / "root"
    root.mkdir()
    (root / "link").symlink_to(tmp_path)
    (tmp_path / "b").touch()
    assert inside(root, Path("link/b")) is None
    assert existing(root, Path("LINK/b")) is None


def test_case_and_the_form_of_accents_do_not_matter(tmp_path):
    (tmp_path / "Img").mkdir()
    (file := tmp_path / "Img" / "café.PNG").touch()
    assert existing(tmp_path, Path("img/cafe\u0301.png")).samefile(file)
    for absent in ("img/tea.png", "img/café.png/a", "x" * 999):
        assert existing(tmp_path, Path(absent)) is None


@given(st.lists(st.sampled_from([*'a. :*?"<>|\\/', "aux", "COM1"])).map("".join))
def test_windows_can_store_a_portable_name(name):
    stored = portable(name)
    assert portable(stored) == stored
    assert not set(stored) & set(':*?"<>|\\')
    for part in set(stored.split("/")) - {".", ".."}:
        assert not part.endswith((".", " ")) and not PureWindowsPath(part).is_reserved()
