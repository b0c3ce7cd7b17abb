"""Tasks through the real pipeline: shards, pictures, exports, users' photos and rewording."""

import json
import re
from collections import Counter
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

import interleave
import sources
from interleave.recipes.recipe import Recipe
from interleave.rendering.store import read_images
from schemas.document import Unreadable
from schemas.errors import InterleaveError
from sources.tasks.checking import is_right
from sources.tasks.families import FAMILIES
from sources.tasks.photos import read_photos
from tests.servers import completion, mock_server
from tests.tasks.made import pictures


def recipe(location, limit, source=None, **tables):
    tasks = {"kind": "tasks", "location": location, **(source or {})}
    return Recipe.model_validate({"limit": limit, "sources": [tasks], **tables})


def read(location, limit, **source):
    return list(sources.read(recipe(location, limit, source).admitting()[0]))


def rows(folder):
    lines = (line for file in folder.rglob("*.jsonl") for line in file.read_bytes().splitlines())
    return list(map(json.loads, lines))


def test_a_run_gives_exactly_as_many_as_asked_in_an_even_mix(tmp_path):
    report = interleave.run("tasks:all", tmp_path / "run", limit=400)
    assert report.documents == report.accepted == len(rows(tmp_path / "run/shards/open")) == 400
    chains = [each.chain for each in interleave.outcomes(tmp_path / "run")]
    mix = Counter((each.family, each.difficulty, each.language) for each in chains)
    assert len(mix) == len(FAMILIES) * 10 and max(mix.values()) <= 3
    samples = rows(tmp_path / "run/decisions")
    sides = [
        Counter(e["id"].split("-")[0] for e in samples if e["draws"] == side) for side in (1, 0)
    ]
    assert sides[0] == sides[1] and len(sides[0]) > 10


def test_a_stored_row_has_its_pictures_and_judges_replies(tmp_path):
    interleave.run("tasks:navigation,Jigsaw", run := tmp_path / "run", limit=4)
    assert interleave.render(run).failed == 0
    with read_images(run) as store:
        for outcome in interleave.outcomes(run):
            assert [e.path.read_bytes() for e in store.of(outcome).values()] == pictures(
                outcome.chain
            )
    interleave.export(run, format="chains", out=tmp_path / "out")
    exported = [each for each in rows(tmp_path / "out") if "family" in each]
    assert len(exported) == 4
    for row in exported:
        assert is_right(row["text_only"], row["answer"], row["check"])
        assert not is_right("Answer: none", row["answer"], row["check"])


def test_an_earlier_runs_instances_are_not_made_again(tmp_path):
    interleave.run(recipe("die", 6), tmp_path / "first")
    screen = {"earlier_runs": [tmp_path / "first"]}
    report = interleave.run(
        recipe("die", None, screen=screen, quotas={"tasks": 9}), tmp_path / "next"
    )
    assert (report.accepted, report.rejected) == (3, 6)


def test_a_larger_limit_includes_a_smaller_and_no_instance_comes_twice():
    many = read("lenses", 300, levels=[1])
    assert many[:40] == read("lenses", 40, levels=[1])
    assert len({each.section for each in many}) == 300 < int(many[-1].id.rpartition("-")[2])


@pytest.mark.parametrize(
    ("location", "source", "cause"),
    [
        ("navigaton", {}, "did you mean navigation"),
        (",", {}, "no task family"),
        ("all", {"languages": ["ja"]}, "names neither"),
        ("search", {"pictures": "nowhere"}, "must be a folder"),
    ],
)
def test_wrong_settings_are_named(location, source, cause):
    with pytest.raises(InterleaveError, match=cause):
        read(location, 1, **source)


@pytest.fixture
def photos(tmp_path):
    (folder := tmp_path / "my 照片").mkdir()
    y, x = np.mgrid[:300, :400]
    Image.fromarray(np.dstack([x * 0.6, y * 0.8, x * 0]).astype("uint8")).save(folder / "yard.JPG")
    (folder / "broken.png").write_text("not a picture")
    boxes = [
        (1, [20, 20, 80, 80]),
        (2, [250, 150, 100, 100]),
        (3, [150, 9, 40, 40]),
        (3, [9, 200, 40, 40]),
    ]
    coco = {
        "images": [{"id": 7, "file_name": "images\\yard.JPG", "license": 1}],
        "licenses": [{"id": 1, "url": "http://creativecommons.org/licenses/by-sa/2.0/"}],
        "categories": [{"id": n, "name": e} for n, e in enumerate(("dog", "bench", "cup"), 1)],
        "annotations": [{"image_id": 7, "category_id": n, "bbox": box} for n, box in boxes],
    }
    (folder / "boxes.json").write_text(json.dumps(coco), "utf-8-sig")
    return folder


def test_photos_keep_their_licence_and_are_drawn_on(photos, tmp_path):
    report = interleave.run(
        recipe("jigsaw,search", 10, {"pictures": photos}), run := tmp_path / "run"
    )
    assert report.accepted == len(rows(run / "shards/share-alike")) == 10
    assert "broken.png" in report.failures[0].reason and interleave.render(run).failed == 0
    made = list(interleave.outcomes(run, "accepted"))
    assert len({each.document.section for each in made}) == 1
    asked = " ".join(each.chain.steps[0].text for each in made)
    assert "dog" in asked and "cup" not in asked


def test_the_right_order_puts_a_photo_together(photos):
    def is_ramp(png):
        """The photo reddens to the right and greens downwards."""
        spots = np.asarray(Image.open(BytesIO(png))).astype(int)[40::90, 40::120]
        return bool(
            (np.diff(spots[..., 0], axis=1) > 0).all() & (np.diff(spots[..., 1], axis=0) > 0).all()
        )

    for document in read("jigsaw", 6, pictures=photos, levels=[2], languages=["en"])[1:]:
        chain, drawn = document.chain, pictures(document.chain, document.figures[0])
        is_whole = [is_ramp(png) for png in drawn[1:]]
        assert is_whole == [False] * (len(is_whole) - 1) + ["the original." in chain.steps[-2].text]


def test_a_photo_whose_seams_do_not_show_makes_no_jigsaw(photos):
    Image.new("RGB", (400, 300), "skyblue").save(photos / "yard.JPG")
    assert not any(each.figures for each in read("jigsaw", 5, pictures=photos)[1:])


def test_boxes_follow_a_resized_photo_and_a_blank_licence_says_nothing(photos):
    [before], _ = read_photos(photos, None)
    coco = json.loads((photos / "boxes.json").read_bytes())
    coco["images"][0] |= {"id": "7", "width": 400, "height": 300}
    coco["licenses"] = [{"id": 1, "name": "", "url": ""}]
    (photos / "boxes.json").write_text(json.dumps(coco))
    for size, boxes in (((800, 600), before.boxes), ((400, 400), ())):
        Image.new("RGB", size).save(photos / "yard.JPG")
        assert [each[3:5] for each in read_photos(photos, "MIT")[0]] == [("MIT", boxes)]


def test_a_photo_has_the_licence_of_the_nearest_folder(photos):
    (photos / "boxes.json").unlink()
    (photos / "lent").mkdir()
    (photos / "lent/yard.jpg").write_bytes((photos / "yard.JPG").read_bytes())
    (photos / "lent/LICENSE").write_text("CC BY-NC 4.0")
    assert [each.licence for each in read_photos(photos, "MIT")[0]] == ["CC-BY-NC-4.0", "MIT"]


def test_photos_of_unknown_licence_stay_out(photos, tmp_path):
    (photos / "boxes.json").unlink()
    (broken, document) = read("search", 1, pictures=photos)
    assert isinstance(broken, Unreadable) and document.licence == "unknown"
    assert read("search", 1, pictures=photos, licence="MIT")[1].licence == "MIT"
    (photos / "boxes.json").write_text('{"images": [{}], "annotations": [], "categories": []}')
    with pytest.raises(
        InterleaveError, match=r"boxes\.json is not in COCO's layout: images\.0\.id"
    ):
        read("search", 1, pictures=photos)


def test_rewording_keeps_only_steps_whose_facts_are_unchanged(tmp_path):
    def reply(request):
        steps = re.findall(r"(?m)^\[STEP (\d+)\] (.*)", request["messages"][-1]["content"])
        changed = [(n, re.sub(r"\bleft\b", "right", text)) for n, text in steps]
        return completion("\n".join(f"[STEP {n}] Well. {text}" for n, text in [(0, "x"), *changed]))

    source = {"levels": [4], "languages": ["en"]}
    with mock_server(reply) as server:
        model = {"name": "mock", "base_url": server.base_url}
        interleave.run(
            recipe("navigation", 3, source, model=model, writer={"reword_tasks": 1}), tmp_path
        )
    kept = Counter()
    for outcome, plain in zip(
        interleave.outcomes(tmp_path), read("navigation", 3, **source), strict=True
    ):
        for new, old in zip(outcome.chain.steps, plain.chain.steps, strict=True):
            is_open = old.part == "solution" and old.tag != "IMAGE" and old != plain.chain.steps[-1]
            is_sound = is_open and not re.search(r"\bleft\b", old.text)
            assert new.text == "Well. " * is_sound + old.text
            kept[is_open, is_sound] += 1
    assert len(kept) == 3
