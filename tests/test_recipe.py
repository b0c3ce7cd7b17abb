import re
from collections import Counter
from typing import get_args

import pytest

import interleave
import sources
from interleave import InterleaveError
from interleave.api.inputs import recipe_from, unchanged_recipe
from interleave.publishing.run_folder import store_recipe, stored_recipe
from interleave.recipes.recipe import load_recipe
from interleave.running.spread import spread
from schemas.document import Document
from schemas.licence import licence_class
from sources.catalogue import Shelf, shelf
from tests.samples import SOURCE

CLEAN = 'limit = 2\n[[sources]]\nkind = "openstax"\nlocation = "book"\n'


def test_the_starter_recipes_load_and_are_never_overwritten(tmp_path):
    first, path = interleave.init(tmp_path / "recipe.toml")
    recipe = load_recipe(path)
    assert load_recipe(first).limit == 5000
    assert sum(recipe.quotas.counts.values()) == 115_000 and recipe.quotas.tokens["tasks"]
    assert "## None" not in path.read_text()
    tables = [each for each in path.read_text().split("\n\n")[1:] if not each.startswith("# [")]
    lines = "\n".join(tables).splitlines()
    path.write_text("\n".join(line.removeprefix("# ") for line in lines if not line.endswith("=")))
    assert load_recipe(path).model_dump() == recipe.model_dump()
    with pytest.raises(InterleaveError, match="already exists"):
        interleave.init(path)


def test_the_catalogue_is_pinned_and_a_recipe_can_do_without_openstax(tmp_path):
    entries = [each for name in get_args(Shelf) for each in shelf(name).values()]
    assert all(re.fullmatch("[0-9a-f]{40}", each.commit) for each in entries)
    assert all(licence_class(each.licence) != "restricted" for each in entries)
    assert len(shelf("design")) >= 100
    for path in interleave.init(tmp_path, openstax=False):
        books = {each.location for each in load_recipe(path).sources if each.kind == "openstax"}
        assert books == shelf("cnxml").keys()


@pytest.mark.parametrize("openstax", [True, False])
def test_the_full_job_reaches_its_tokens_and_is_estimated_offline(tmp_path, monkeypatch, openstax):
    monkeypatch.setattr("sources.git.checkout", pytest.fail)
    monkeypatch.setattr("sources.arxiv.locations.most_cited", pytest.fail)
    estimate = interleave.estimate(interleave.init(tmp_path, openstax=openstax)[1])
    short = {each.quota for each in estimate.shortfalls if each.expected.likely < each.wanted}
    assert short == ({"design"} if openstax else {"design", "variants"})
    assert 350e6 <= estimate.corpus_tokens.likely < 355e6


def test_a_windows_file_reads_alike_and_paths_start_at_the_recipe(tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "r.toml").write_text(CLEAN, encoding="utf-8-sig", newline="\r\n")
    recipe = load_recipe(tmp_path / "r.toml")
    assert (recipe.limit, recipe.sources[0].location) == (2, str(tmp_path / "book"))


def test_a_served_name_stays_as_typed_though_a_folder_has_it(tmp_path, monkeypatch):
    (folder := tmp_path / "qwen").mkdir()
    monkeypatch.chdir(tmp_path)
    url, file = "http://localhost:8000/v1", tmp_path / "r.toml"
    served = f'name = "qwen"\nbase_url = "{url}"'
    tables = f'[model]\nname = "qwen"\n[vision]\n{served}\n[scorer]\n{served}\n'
    file.write_text(f'{CLEAN}{tables}[critic]\nname = "qwen"\nbatch = "files"')
    assert load_recipe(file).model.name == str(folder)
    store_recipe(tmp_path, recipe_from(file, base_url=url))
    recipe = stored_recipe(tmp_path)
    assert {recipe.model.name, recipe.critic.name, recipe.vision.name} == {"qwen"}
    assert (recipe.scorer.name, recipe.scorer.served_name) == (str(folder), "qwen")


def test_book_and_chapter_options_pass_over_other_sources():
    book, design = recipe_from([SOURCE, "design:docs"], books=["a-book"], chapters=[2]).sources
    assert (book.books, book.chapters) == (("a-book",), (2,))
    assert not {"books", "chapters"} & design.model_fields_set


def test_a_recipe_as_people_type_it_reads_as_the_clean_one(tmp_path):
    clean = (
        CLEAN + 'forms = ["example"]\n[screen]\nlicences = ["share-alike"]\nduplicate_jaccard = 1'
    )
    typed = """Limit = 2
        [Sources]
        Kind = "OpenStax"
        location = "book"
        forms = "Example"
        [SCREEN]
        licences = "Share Alike"
        duplicate-jaccard = 1"""
    (tmp_path / "clean.toml").write_text(clean)
    (tmp_path / "typed.toml").write_text(typed)
    assert load_recipe(tmp_path / "typed.toml") == load_recipe(tmp_path / "clean.toml")


def test_a_long_list_of_ids_is_not_taken_for_a_path(tmp_path):
    ids = ",".join(f"2312.{number:05}" for number in range(100))
    (tmp_path / "r.toml").write_text(CLEAN.replace("openstax", "arxiv").replace("book", ids))
    assert load_recipe(tmp_path / "r.toml").sources == unchanged_recipe(f"arxiv:{ids}").sources


def test_a_bare_path_is_told_how_to_name_a_source(tmp_path):
    (tmp_path / "notes.pdf").write_bytes(b"%PDF\xff")
    with pytest.raises(InterleaveError, match="KIND:LOCATION"):
        interleave.extract(tmp_path / "notes.pdf", tmp_path / "d.jsonl")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "[model]\nbase_ur = 'x'", "unknown key model.base_ur; did you mean base_url"),
        (CLEAN.replace("2", "0"), "limit: Input should be greater than 0"),
        (CLEAN + "[model", "not valid TOML"),
        ("limit = 1", "sources: Field required"),
        (CLEAN + "limit = 3", "unknown key sources.0.limit; it belongs above the first table"),
        ("min_gain = 0\n" + CLEAN, r"unknown key min_gain; it belongs under \[gates\]"),
        (CLEAN.replace("openstax", "epub"), "sources.0: unknown source kind 'epub'"),
        ("Limit = 3\n" + CLEAN, "limit is set twice"),
        (CLEAN.replace("book", r"C:\Users\me"), "not valid TOML: .* 'single quotes'"),
        (CLEAN.replace("book", r"D:\books\new"), "location holds a control .* 'single quotes'"),
        (CLEAN.replace('"book"', "“book”"), "not valid TOML: .*line 4.* curly quotes"),
        (CLEAN.replace('"book"', "book"), "not valid TOML: .*line 4.* put text in quotes"),
        (CLEAN.replace("2", "5,000"), "not valid TOML: .* without commas"),
        (CLEAN.replace("= 2", "=\u00a02"), "not valid TOML: .* no-break"),
        (CLEAN + "[exercises]\nsolve = False", "not valid TOML: .* lower case"),
        (CLEAN + "[budget]\nmax_cost =\n", "not valid TOML: .* give the key a value"),
    ],
)
def test_a_bad_recipe_names_the_file_and_the_cause(tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text, encoding="utf-8")
    with pytest.raises(InterleaveError, match=rf"r\.toml: {message}"):
        interleave.run(tmp_path / "r.toml", tmp_path / "out")


def test_a_limit_spreads_over_the_papers_before_it_takes_more_of_one():
    about = dict.fromkeys(["source", "section", "licence", "attribution", "origin"], "")
    passages = [
        Document(id=f"arxiv:{paper}#{number}", form="paper", blocks=(), **about)
        for paper in range(6)
        for number in range(10)
    ]
    for limit, counts in (4, [1] * 4), (8, [1, 1, 1, 1, 2, 2]):
        papers = Counter(
            each.id.partition("#")[0] for each in spread([enumerate(passages)], [], limit).items
        )
        assert sorted(papers.values()) == counts


def test_a_larger_limit_includes_a_smaller_and_examples_come_first(tmp_path):
    taken = {}
    for limit in 3, 8, 9:
        assert interleave.extract(SOURCE, tmp_path / "d.jsonl", limit=limit) == (limit, [])
        taken[limit] = set((tmp_path / "d.jsonl").read_text(encoding="utf-8").splitlines())
    assert taken[3] < taken[8] < taken[9]
    whole = spread([enumerate(sources.read(sources.parse_source(SOURCE)))], [], 9).items
    assert taken[9] == {each.model_dump_json() for each in whole}
    assert all('"form":"example"' in row for row in taken[8])
