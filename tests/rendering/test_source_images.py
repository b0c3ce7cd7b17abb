"""A run keeps the source pictures that its chains show."""

import shutil
from hashlib import sha256

import pytest
from PIL import Image

import interleave
from bench.common import SAMPLES
from interleave.audit.pictures import pictures_of
from interleave.storage.source_images import FOLDER, shown_files
from tests.manual.replay import reply
from tests.rendering.runs import picture, stored
from tests.servers import mock_server


@pytest.fixture(scope="module")
def server():
    with mock_server(reply) as mock:
        yield {"model": mock.model, "base_url": mock.base_url}


@pytest.fixture(scope="module")
def made(tmp_path_factory, server):
    """A run, half of whose pictures have since been saved over, and the rest deleted."""
    root = tmp_path_factory.mktemp("made")
    book = shutil.copytree(SAMPLES, root / "book")
    interleave.run(f"openstax:{book}", root / "run", **server)
    for number, file in enumerate(sorted(book.glob("media/*.png"))):
        picture(file) if number % 2 else file.unlink()
    return root / "run"


@pytest.fixture
def run(made, tmp_path):
    return shutil.copytree(made, tmp_path / "moved")


def copies(run):
    return {each.name for each in (run / FOLDER).glob("*/*")}


def test_edited_and_deleted_sources_change_no_picture(run):
    lamp = interleave.show(run, "example-lamp")
    assert all(encode() for encode in pictures_of(run, lamp).values())
    summary = interleave.render(run)
    assert summary.complete == summary.chains and summary.made["file"] >= 4
    for image, name in zip(stored(run)[lamp.id], ("cables", "free-body"), strict=True):
        with Image.open(image.path) as made, Image.open(SAMPLES / f"media/lamp-{name}.png") as own:
            assert made.tobytes() == own.convert("RGB").tobytes()


def test_a_replaced_chain_takes_its_pictures_along_and_pruning_spares_the_users_files(run):
    shown = {it for each in interleave.outcomes(run, "accepted") for it in shown_files(each)}
    originals = {sha256(each.read_bytes()).hexdigest() for each in SAMPLES.glob("media/*")}
    assert copies(run) == shown <= originals
    (run / FOLDER / "ab").mkdir(exist_ok=True)
    (run / FOLDER / "ab/mine.png").write_bytes(b"mine")
    report = interleave.run("tasks:die", run, limit=1, replace=True)
    assert interleave.render(run, prune=True).pruned == len(shown)
    assert copies(run) == {"mine.png"}
    summary = interleave.render(run / report.replaced.folder)
    assert summary.complete == summary.chains == report.replaced.chains
