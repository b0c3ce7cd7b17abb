"""Cloning, against a remote in a temporary folder."""

import subprocess

import platformdirs
import pytest

import sources
from schemas.errors import InterleaveError
from sources import git
from sources.openstax import catalogue
from tests.sources.marks import needs_git

pytestmark = needs_git


def run_git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


def commit(shelf, licence):
    shelf.book(licence=licence)
    run_git(shelf.folder, "add", ".")
    run_git(shelf.folder, "commit", "-m", licence)
    return run_git(shelf.folder, "rev-parse", "HEAD")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "cache"
    folder.mkdir()
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: folder)
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    return folder


@pytest.fixture
def open_commit(shelf):
    """The remote's licence changed after this commit."""
    shelf.module("m1", shelf.markup())
    run_git(shelf.folder, "init", "--quiet")
    pinned = commit(shelf, "by/4.0")
    commit(shelf, "by-nc-sa/4.0")
    return pinned


def licences(location):
    return [each.licence for each in sources.read(sources.parse_source(f"openstax:{location}"))]


def test_a_url_is_cloned_once(shelf, open_commit):
    url = shelf.folder.as_uri()
    assert licences(url) == ["CC-BY-NC-SA-4.0"]
    assert licences(f"{url}#{open_commit}") == ["CC-BY-4.0"]
    shelf.folder.rename(shelf.folder.with_name("gone"))
    assert licences(url) == ["CC-BY-NC-SA-4.0"]


def test_a_catalogue_name_reads_its_pinned_commit(shelf, open_commit, monkeypatch):
    monkeypatch.setattr(catalogue, "REMOTE", shelf.folder.as_uri())
    monkeypatch.setitem(catalogue.CATALOGUE, "chemistry-bundle", open_commit)
    assert licences("chemistry") == ["CC-BY-4.0"]


def test_an_interrupted_clone_is_not_reused(shelf, open_commit, monkeypatch):
    real = subprocess.run

    def interrupted(command, **options):
        if "checkout" in command:
            raise KeyboardInterrupt
        return real(command, **options)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(subprocess, "run", interrupted)
        git.checkout(shelf.folder.as_uri())
    assert licences(shelf.folder.as_uri()) == ["CC-BY-NC-SA-4.0"]


def test_a_failure_shows_no_credentials(tmp_path):
    with pytest.raises(InterleaveError, match="cannot clone") as error:
        git.checkout(f"{tmp_path.as_uri()}/a?token=hunter3".replace("//", "//me:hunter2@", 1))
    assert "hunter" not in str(error.value)


def test_an_option_is_neither_a_url_nor_a_revision(shelf, open_commit):
    for location in ("--version", f"{shelf.folder.as_uri()}#--all"):
        with pytest.raises(InterleaveError, match="not a git URL"):
            git.checkout(location)


def test_the_users_line_endings_do_not_change_the_files(shelf, open_commit, monkeypatch):
    shelf.write("notes.md", "One\nTwo\n")
    commit(shelf, "by/4.0")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(shelf.write("../config", "[core]\nautocrlf=true")))
    assert (git.checkout(shelf.folder.as_uri()) / "notes.md").read_bytes() == b"One\nTwo\n"


def test_an_at_sign_in_a_local_path_is_no_user():
    url = "file:///C:/Users/ada@corp/shop"
    assert git.without_credentials(url) == url
