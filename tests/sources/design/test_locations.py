"""Locations, finding the design documents in them, and their licences."""

import os
import subprocess
from pathlib import Path

import platformdirs
import pytest

from schemas.document import Document
from schemas.errors import InterleaveError
from sources.design import locations
from tests.sources.marks import needs_git


def ids(results):
    return [each.id.split(":", 1)[1] for each in results]


def commit(folder):
    git = ["git", "-C", folder, "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for arguments in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add"]):
        subprocess.run([*git, *arguments], check=True)
    return subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()


def test_design_documents_are_found_among_the_rest(project):
    wanted = ["docs/adr/0001-cache.md", "docs/缓存设计.md", "keps/12-cache/README.md"]
    others = ["README.md", "CHANGELOG.md", "docs/steps.md", "keps/README.md", "vendor/design/a.md"]
    others.append("AUTHOR.md")
    for path in wanted + others:
        project.write(path, "# Cache\n\nIt caches.\n")
    project.write("notes/a.md", "# A\n\n## Motivation\n\nSlow.\n\n## Goals\n\n## Alternatives\n")
    project.write("notes/b.md", "# B\n\n## Abstract\n\nFast.\n\n## Rationale\n\n## Specification\n")
    project.write("rfcs/small-rfc-template.md", "# Title\n\nSay what it does.\n")
    *documents, template = project.read()
    assert ids(documents) == [
        f"shop:{path}" for path in [*wanted[1::-1], wanted[2], "notes/a.md", "notes/b.md"]
    ]
    assert template.reason == "rfcs/small-rfc-template.md: it is a template, with no design in it"


def test_every_way_to_name_a_file_gives_the_same_document(project):
    project.write("img/a.png")
    file = project.design("![](../img/a.png)")
    found = [project.read(each)[0] for each in (file, *file.parents[:3])]
    assert {(each.id, each.licence, len(each.figures)) for each in found} == {
        ("design:shop:design/cache.md", "MIT", 1)
    }


@needs_git
def test_a_remote_gives_its_commit(project, tmp_path, monkeypatch):
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "file")
    monkeypatch.setattr(locations, "REMOTE", tmp_path.parent.as_uri() + "/{name}")
    project.write("a.py", "def look_up(): ...\n")
    project.design("Call `look_up`.")
    head = commit(project.folder)
    for location in (project.folder, project.folder.as_uri(), f"{tmp_path.name}/shop#{head}"):
        [document] = project.read(location)
        assert document.blocks[-1].origin == f"a.py:1-1@{head}"
        assert document.id == "design:shop:design/cache.md"
    project.write("a.py", "def look_up(): return 1\n")
    assert project.read()[0].blocks[-1].origin == "a.py:1-1@uncommitted"


@pytest.mark.parametrize(
    ("location", "message"),
    [("shop/absent", "not a folder"), ("shop/LICENSE", "not one of"), ("shop", "no design")],
)
def test_a_wrong_location_stops_the_command(project, tmp_path, monkeypatch, location, message):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InterleaveError, match=message):
        project.read(location)


@pytest.mark.parametrize(
    ("terms", "ending", "licence"),
    [
        ("MIT License", "", "MIT"),
        ("MIT License", "<!-- This work is licensed under CC BY-NC 4.0. -->", "CC-BY-NC-4.0"),
        ("MIT License", "This document is licensed under our own terms.", "unknown"),
        ("MIT License", "## License\n\nThe tool has the Apache License 2.0.", "MIT"),
        ("MIT License", "<!-- SPDX-License-Identifier: MIT AND CC-BY-NC-4.0 -->", "CC-BY-NC-4.0"),
        ("All rights reserved.", "", "unknown"),
        (None, "", "CC-BY-4.0"),
    ],
)
def test_the_nearest_licence_wins(project, terms, ending, licence):
    project.write("LICENSE", terms) if terms else (project.folder / "LICENSE").unlink()
    project.design(f"It caches.\n\n{ending}")
    assert project.read(licence="CC-BY-4.0")[0].licence == licence


def test_the_sample(project):
    [document] = project.read(Path(__file__).parents[3] / "samples/design")
    assert [each.description.split(":")[0][:16] for each in document.figures] == [
        "A producer submi",
        "State diagram",
        "Sequence diagram",
    ]
    assert all(each.caption for each in document.figures)
    assert sum(bool(block.origin) for block in document.blocks) == 3


def test_every_picture_of_the_real_documents_is_resolved(project):
    folder = Path(os.environ.get("INTERLEAVE_TEST_DATA", "absent"), "designs").resolve()
    if not folder.is_dir():
        pytest.skip("INTERLEAVE_TEST_DATA holds no designs folder")
    results = project.read(folder)
    documents = [each for each in results if isinstance(each, Document)]
    assert (len(results), len(documents)) == (94, 92)
    used = {Path(file) for each in documents for figure in each.figures for file in figure.files}
    pictures = {
        f for f in folder.rglob("*") if f.suffix.lower() in (".png", ".jpg", ".gif", ".svg")
    }
    # The rest are symbols within sentences, and their alt text stands in the text.
    assert pictures - used == set(folder.glob("golang*/design/48409/inl*.png"))
    assert all(any(block.part == "problem" for block in each.blocks) for each in documents)
