import pytest

import interleave
from interleave import InterleaveError
from interleave.recipe import load_recipe
from tests.samples import SOURCE

CLEAN = 'limit = 2\n[[sources]]\nkind = "openstax"\nlocation = "book"\n'


def test_the_starter_recipes_load_and_are_never_overwritten(tmp_path):
    first, path = interleave.init(tmp_path / "recipe.toml")
    recipe = load_recipe(path)
    assert load_recipe(first).limit == 5000
    assert sum(quota or 0 for _, quota in recipe.quotas) == 115_000
    assert "## None" not in path.read_text()
    tables = [each for each in path.read_text().split("\n\n")[1:] if not each.startswith("# [")]
    lines = "\n".join(tables).splitlines()
    path.write_text("\n".join(line.removeprefix("# ") for line in lines if not line.endswith("=")))
    assert load_recipe(path).model_dump() == recipe.model_dump()
    with pytest.raises(InterleaveError, match="already exists"):
        interleave.init(path)


def test_a_windows_file_reads_alike_and_paths_start_at_the_recipe(tmp_path):
    (tmp_path / "book").mkdir()
    (tmp_path / "r.toml").write_text(CLEAN, encoding="utf-8-sig", newline="\r\n")
    recipe = load_recipe(tmp_path / "r.toml")
    assert (recipe.limit, recipe.sources[0].location) == (2, str(tmp_path / "book"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "[model]\nbase_ur = 'x'", "unknown key model.base_ur; did you mean base_url"),
        (CLEAN.replace("2", "0"), "limit: Input should be greater than 0"),
        (CLEAN + "[model", "not valid TOML"),
        ("limit = 1", "sources: Field required"),
    ],
)
def test_a_bad_recipe_names_the_file_and_the_cause(tmp_path, text, message):
    (tmp_path / "r.toml").write_text(text)
    with pytest.raises(InterleaveError, match=rf"r\.toml: {message}"):
        interleave.run(tmp_path / "r.toml", tmp_path / "out")


def test_a_larger_limit_includes_a_smaller_and_examples_come_first(tmp_path):
    taken = {}
    for limit in 3, 8, 9:
        assert interleave.extract(SOURCE, tmp_path / "d.jsonl", limit=limit) == (limit, [])
        taken[limit] = set((tmp_path / "d.jsonl").read_text().splitlines())
    assert taken[3] < taken[8] < taken[9]
    assert all('"form":"example"' in row for row in taken[8])
