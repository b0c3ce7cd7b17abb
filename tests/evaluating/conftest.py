import pytest

import interleave
from interleave.recipes.recipe import Recipe


@pytest.fixture(scope="session")
def tasks(tmp_path_factory):
    """A rendered run of zooms and of routes on a board, half of it held out."""
    source = {"kind": "tasks", "location": "search,mirrors", "levels": [1, 2], "languages": ["en"]}
    recipe = {"sources": [source], "limit": 24, "shards": {"validation_share": 0.5}}
    interleave.run(Recipe.model_validate(recipe), folder := tmp_path_factory.mktemp("tasks"))
    interleave.render(folder)
    return folder


@pytest.fixture(scope="session")
def export(tasks, tmp_path_factory):
    def export(name, **options):
        interleave.export(tasks, name, out := tmp_path_factory.mktemp(name), **options)
        return out

    return export
