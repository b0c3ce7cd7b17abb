"""A rerun reads only what changed, and leaves the shards that a fresh run would."""

import json
import shutil
import sys
from contextlib import closing
from functools import partial
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

import pytest
from PIL import Image

import interleave
import sources
from bench.common import SAMPLES
from bench.load import mixture
from bench.load.runs import shards
from bench.load.server import load_server
from interleave import Recipe
from interleave.publishing.rejections import Rejections
from interleave.running.freshness import Freshness
from interleave.running.parsing import Split
from interleave.running.reading import CachingReader, Reader
from interleave.running.screening import Screen
from interleave.storage.corpus import read_corpus
from interleave.storage.parse_cache import ParseCache
from interleave.workers import Workers
from schemas.pictures import to_png
from sources.pieces import Interrupted, Piece
from tests.humour import jokes
from tests.writing import made

DESIGNS = "designs/0000"
MODULE = "books/modules/m0x0/index.cnxml"
PROSE_TERMS = "The documentation is licensed under CC BY-NC-SA 4.0."


@pytest.fixture(scope="module")
def server():
    with load_server() as served:
        yield served


class Job:
    """Changes add up from one test to the next, as they do in a user's folder."""

    def __init__(self, server, folder):
        self.folder, self.library, self.out = folder, folder / "library", folder / "run"
        mixture.write_sources(SAMPLES, self.library, 10)
        for surplus in sorted(self.library.glob("papers/*"))[3:]:
            shutil.rmtree(surplus)
        for surplus in sorted(self.library.glob("designs/*/docs/design/*"))[4:]:
            surplus.unlink()
        self.edit("papers/00000/main.tex", "shows it.", r"shows it. \input{more}")
        (self.library / "papers/00000/more.tex").write_text("It goes up.")
        (self.library / DESIGNS / "README.md").write_text("Hello.")
        (self.library / DESIGNS / "store.py").write_text("def take_lease():\n    return 1\n")
        for number in 2, 3:
            self.edit(f"{DESIGNS}/docs/design/0000{number}.md", "```m", "See `take_lease`.\n\n```m")
        (self.library / "table").mkdir()
        Image.new("RGB", (40, 40), "red").save(self.library / "table/a.png")
        row = {"problem": "How large is the square?", "solution": "It is as marked.", "answer": "4"}
        (self.library / "table/rows.jsonl").write_text(json.dumps(row | {"image": "a.png"}))
        table = {"kind": "table", "location": str(self.library / "table/rows.jsonl")}
        tables = mixture.tables(self.library, 10)
        tables["sources"].append(table | {"licence": "MIT"})
        tables["quotas"] = {"openstax": 4, "pretext": 2, "variants": 3, "tokens": {"tasks": 3000}}
        self.recipe = server.recipe(self.library, 4, **tables | {"variants": {"per_chain": 2}})
        self.run(self.out)

    def run(self, out):
        interleave.run(Recipe.model_validate(self.recipe), out, replace=True)
        with read_corpus(out) as corpus:
            documents = [each.document for each in corpus.outcomes()]
            return shards(out), [*corpus.summaries()], documents

    def edit(self, name, old, new):
        text = (self.library / name).read_text(encoding="utf-8")
        assert old in text
        (self.library / name).write_text(text.replace(old, new), encoding="utf-8")

    def rerun(self):
        """The kinds of source that it opened, the files it parsed, the documents it screened."""
        opened, parsed, screened = [], [], []

        def spy(owner, name, heard, what):
            real = getattr(owner, name)
            patched.setattr(owner, name, lambda *a: heard.append(what(a[-1])) or real(*a))

        with pytest.MonkeyPatch.context() as patched:
            spy(sources, "find", opened, lambda source: source.kind)
            spy(Reader, "_parse", parsed, lambda piece: piece.shown)
            spy(Screen, "screened", screened, lambda document: document.id)
            result = self.run(self.out)
        assert result == self.run(self.folder / "fresh")
        shutil.rmtree(self.folder / "fresh")
        # Under a quota, how far a source is read ahead depends on timing.
        kept = {each.id for each in result[1]}
        return (
            set(opened) - {"tasks", "pretext"},
            {each for each in parsed if each != "tasks" and not each.endswith(".ptx")},
            kept.intersection(screened),
        )


@pytest.fixture(scope="module")
def job(server, tmp_path_factory):
    return Job(server, tmp_path_factory.mktemp("job"))


def test_edited_files_alone_are_read_again(job):
    before = shards(job.out)
    job.edit(MODULE, "hiker", "biker")
    job.edit("papers/00000/more.tex", "up", "down")
    job.edit(f"{DESIGNS}/docs/design/00001.md", "## Design\n", "## Design\n\nIt is newer.\n")
    opened, parsed, screened = job.rerun()
    assert opened == {"openstax", "arxiv", "design"} and shards(job.out) != before
    assert parsed == {MODULE.removeprefix("books/"), "00000", "docs/design/00001.md"}
    assert all(any(part in each for part in ("m0x0", "00000#", "00001.md")) for each in screened)


def test_edited_pictures_are_looked_at_again(job):
    for name in "papers/00001/0.png", "table/a.png":
        Image.new("RGB", (50, 50), "blue").save(job.library / name)
    opened, parsed, screened = job.rerun()
    assert (opened, parsed, len(screened)) == ({"arxiv", "table"}, {"00001"}, 2)


def test_added_and_removed_files_move_the_other_rows(job):
    (job.library / DESIGNS / "docs/design/00000.md").unlink()
    # The copy comes first, so the unchanged paper becomes the duplicate.
    shutil.copytree(job.library / "papers/00002", job.library / "papers/0")
    _, parsed, _ = job.rerun()
    assert "0" in parsed and "00002" not in parsed
    causes = {each.cause for each in interleave.outcomes(job.out) if "arxiv:00002" in each.id}
    assert causes == {"duplicate/exact"}


def test_an_edited_licence_reaches_every_document_under_it(job):
    job.edit(f"{DESIGNS}/LICENSE", "Attribution", "Attribution-ShareAlike")
    job.edit("books/collections/0.collection.xml", "/by/", "/by-nc/")
    job.rerun()
    assert {"share-alike", "non-commercial"} <= {Path(each).parent.name for each in shards(job.out)}


def test_a_changed_setting_parses_nothing(job):
    before = shards(job.out)
    job.recipe |= {"writer": {"words_share": 0}, "shards": {"max_tokens": 2000}}
    assert job.rerun()[:2] == (set(), set()) and shards(job.out) != before


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("store.py", "return 1", "return 2"), ("README.md", "Hello.", f"Hello.\n\n{PROSE_TERMS}")],
)
def test_every_design_is_read_again_when_what_they_share_changes(job, name, old, new):
    job.edit(f"{DESIGNS}/{name}", old, new)
    documents = [each.document for each in interleave.outcomes(job.out)]
    _, parsed, _ = job.rerun()
    assert {"docs/design/00002.md", "docs/design/00003.md"} <= parsed
    assert documents != [each.document for each in interleave.outcomes(job.out)]


def test_a_module_is_read_again_when_one_that_it_links_to_changes(job):
    other = job.library / "books/modules/other/index.cnxml"
    other.parent.mkdir()
    other.write_text(
        '<document xmlns="http://cnx.rice.edu/cnxml"><title>Other</title><content>'
        '<equation id="e">speed is unknown</equation></content></document>'
    )
    job.edit(MODULE, " walks", ' (see <link document="other" target-id="e"/>) walks')
    job.run(job.out)
    job.edit("books/modules/other/index.cnxml", "unknown", "constant")
    _, parsed, screened = job.rerun()
    assert parsed == {MODULE.removeprefix("books/")} and screened


@pytest.fixture
def go(server, tmp_path):
    def run(kind, location, **tables):
        source = {"kind": kind, "location": str(location), "licence": "MIT"}
        recipe = server.recipe(tmp_path, sources=[source], writer={"triage": False}, **tables)
        interleave.run(Recipe.model_validate(recipe), tmp_path / "run", replace=True)
        return list(interleave.outcomes(tmp_path / "run"))

    return run


def test_a_licence_file_that_is_added_above_the_designs_counts(go, tmp_path):
    docs = shutil.copytree(SAMPLES.parent / "design/docs", tmp_path / "project/docs")
    assert go("design", docs)[0].document.licence == "MIT"
    (docs.parent / "LICENSE").write_text(PROSE_TERMS)
    assert go("design", docs)[0].document.licence == "CC-BY-NC-SA-4.0"


def test_a_users_gate_judges_again_when_a_file_that_it_reads_changes(go, tmp_path, monkeypatch):
    (tmp_path / "banning.py").write_text(
        "from pathlib import Path\n"
        "from gates.verdicts import Fault, step_gate\n"
        "@step_gate('ban')\n"
        "def ban(step, chain, document):\n"
        "    return Fault('word', 'no') if Path('ban.txt').read_text() in step.text else None\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    for word, is_banned in ("zebra", False), ("lease", True):
        (tmp_path / "ban.txt").write_text(word)
        (found,) = go("design", SAMPLES.parent / "design", gates={"checks": ["banning:ban"]})
        assert (found.cause == "ban/word") == is_banned


def test_a_jokes_picture_is_followed_into_its_zip(go, tmp_path):
    row = {"text": "It is in love.", "type": "I2T", "image": next(jokes.names_in("train"))}
    table, seen = jokes.write(tmp_path / "jokes/mine.jsonl", row), set()
    for angle in None, 0, 90:
        if angle is not None:
            png = to_png(Image.linear_gradient("L").rotate(angle))
            with ZipFile(table.with_name("images.zip"), "w") as archive:
                archive.writestr(f"{row['image']}.png", png)
        (found,) = go("oogiri", table, safety={"enabled": False})
        seen.add(tuple(each.sha256 for each in found.document.figures))
    assert len(seen) == 3


def test_a_list_that_was_mended_in_part_loses_no_later_piece(tmp_path, monkeypatch):
    def piece(name):
        document = made.document(id=name)
        return Piece(name, name, partial(list, [document]), tmp_path / "none")

    def read(found, most=None):
        monkeypatch.setattr(sources, "find", lambda settings: iter(found))
        recipe = Recipe(sources=[{"kind": "arxiv", "location": "top:3:cs.CV"}])
        with closing(ParseCache(tmp_path)) as cache:
            freshness = Freshness(recipe, tmp_path, Rejections({}, {}))
            reader = CachingReader(Split(), Workers(), cache, freshness)
            return [x.id for x in reader.parsed(islice(reader.steps(recipe.sources[0]), most))]

    lost = [Interrupted(id=name, source="arxiv", reason="no reply") for name in "ab"]
    assert read([*lost, piece("c")]) == [*"abc"]
    assert read(map(piece, "abc"), most=1) == ["a"]
    assert read(map(piece, "abc")) == [*"abc"]
    assert read([]) == [*"abc"]
