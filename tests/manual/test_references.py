"""What the manual names exists: pages, headings, commands, options and settings."""

import re
import runpy
import shlex
import tomllib

import pytest
from PIL import Image
from typer.main import get_command

from clot.training import MidtrainSettings
from interleave.cli import app
from interleave.config.toml_files import validated
from interleave.recipes.clot_recipe import WholeRecipe
from interleave.recipes.recipe import Recipe
from tests.manual.pages import ROOT, blocks

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PACKAGES = "bench", "clot", "gates", "interleave", "schemas", "sources"


def prose(page):
    return re.sub(r"(?ms)^```.*?^```$", "", page.read_text(encoding="utf-8"))


def assert_leads_somewhere(target, anchor):
    assert target.exists(), target
    if anchor:
        titles = re.findall(r"(?m)^#+ (.*)", prose(target).lower())
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in titles]


def test_the_recipe_references_are_those_of_the_types():
    for path, text in runpy.run_path(ROOT / "docs/write_reference.py")["pages"]().items():
        assert path.read_text(encoding="utf-8") == text, "run `make reference`"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
        assert_leads_somewhere(page.parent / name if name else page, anchor)


def test_every_page_that_the_source_names_exists():
    for folder in *PACKAGES, "samples":
        for file in (ROOT / folder).rglob("*"):
            if file.suffix in (".py", ".toml", ".jinja"):
                text = file.read_text(encoding="utf-8")
                for name, anchor in re.findall(r"(docs/[\w-]+\.md)#?([\w-]*)", text):
                    assert_leads_somewhere(ROOT / name, anchor)


def test_every_command_takes_the_options_that_it_is_shown_with():
    root = get_command(app)
    for page in PAGES:
        text = page.read_text(encoding="utf-8")
        for line in re.findall(r"(?m)(?:^|`|-m )interleave ([a-z][^`\n]*)", text):
            words, command = shlex.split(line, comments=True), root
            while words and hasattr(command, "commands"):
                command = command.commands[words.pop(0)]
            known = {name for each in command.params for name in each.opts + each.secondary_opts}
            assert {word for word in words if word.startswith("--")} <= known, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_example_of_settings_is_valid(page):
    shape = {"clot.md": WholeRecipe, "training.md": MidtrainSettings}.get(page.name, Recipe)
    required = {"sources": [{"kind": "tasks", "location": "all"}]} if shape is Recipe else {}
    for language, text in blocks(page):
        if language == "toml":
            validated(required | tomllib.loads(text), shape, page.name)


@pytest.mark.parametrize("name", ["chains", "evaluate", "reference"])
def test_the_python_examples_outside_the_guides_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.radial_gradient("L").save("scene.png")
    examples = [text for language, text in blocks(f"docs/{name}.md") if language == "python"]
    assert examples
    for text in examples:
        exec(text, {})
