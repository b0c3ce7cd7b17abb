"""The README and the guides, followed with an installed wheel and away from the checkout."""

import json
import shutil
from dataclasses import replace

import pytest
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

from tests.manual.installing import environment, pip, repository
from tests.manual.pages import Reader
from tests.manual.replay import reply
from tests.servers import mock_server

NOT_IN_THE_DEMO = "accelerate", "diffusers", "llguidance", "peft", "ray", "torch", "transformers"
PRICES = "input_price = 2\noutput_price = 10"
MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"


@pytest.fixture(scope="module", autouse=True)
def away_from_the_checkout():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONPATH", raising=False)
        yield


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return repository(tmp_path_factory.mktemp("source"))


@pytest.fixture(scope="module")
def install_wheel(source, tmp_path_factory):
    wheels = tmp_path_factory.mktemp("wheels")

    def install():
        programs, packages = environment(tmp_path_factory.mktemp("environment"))
        if not any(wheels.iterdir()):
            pip(programs, "wheel", "--wheel-dir", wheels, source)
        pip(programs, "install", *wheels.iterdir())
        return programs, packages

    return install


@pytest.fixture(scope="module")
def base_url():
    with mock_server(reply, models=["NAME"]) as server:
        yield server.base_url


@pytest.fixture(scope="module")
def after_first_guide(install_wheel, base_url, tmp_path_factory):
    programs, _ = install_wheel()
    reader = Reader(programs, tmp_path_factory.mktemp("my work 工作"), base_url)
    # This spares loading the safety classifiers, which the CLoT page's example runs.
    reader.follow(
        "docs/shards.md", f'[safety.vision]\nname="NAME"\nbase_url="{base_url}"\n{PRICES}'
    )
    return reader


@pytest.fixture
def reader(after_first_guide, tmp_path):
    copy = shutil.copytree(after_first_guide.folder, tmp_path / "Ångström 数据")
    return replace(after_first_guide, folder=copy)


def record(path):
    return json.loads(path.read_text(encoding="utf-8"))


def test_the_readme_from_a_git_url_without_pytorch(source, base_url, tmp_path):
    programs, _ = environment(tmp_path / "environment", without=NOT_IN_THE_DEMO)
    pip(programs, "install", f"git+{source.as_uri()}")
    (reader := Reader(programs, tmp_path / "work", base_url)).folder.mkdir()
    reader.follow("README.md")
    assert record(reader.folder / "runs/book/render.json")["failed"] == 0
    assert any(reader.folder.glob("sft/open/train/*.parquet"))
    said = reader.run("interleave", "clot", "run", "samples/clot.toml", "--out", "clot", status=1)
    assert said.count("\n") == 1 and 'pip install "interleave[train]"' in said
    said = reader.run("interleave", "run", "openstax:samples/textbook", "--out", "a", status=1)
    assert said.count("\n") == 1 and "`make torch`" in said


def test_the_shards_guide_makes_chains_of_every_source(reader):
    report = record(reader.folder / "runs/job/report.json")
    assert report["failed"] == 0 and 0 < report["cost"] < 0.5
    assert len(report["sources"]) == 5
    assert all(each["accepted"] for each in report["sources"].values())


def test_the_wheel_carries_every_sample(reader, source):
    def files(folder):
        found = (each for each in folder.rglob("*") if each.is_file())
        return {each.relative_to(folder): each.read_bytes() for each in found}

    assert files(reader.folder / "samples") == files(source / "samples")
    (reader.folder / "samples/recipe.toml").write_text("mine")
    assert "is not the sample" in reader.run("interleave", "samples", status=1)
    assert (reader.folder / "samples/recipe.toml").read_text() == "mine"


def test_the_audit_guide(reader):
    assert "100" in reader.follow("docs/audit.md")
    assert (reader.folder / "summary.html").is_file()


def shallow_copy(name, folder):
    """The real processor and weights, but one layer in each tower: depth changes only the time."""
    config = AutoConfig.from_pretrained(name)
    config.text_config.num_hidden_layers = config.vision_config.num_hidden_layers = 1
    AutoModelForImageTextToText.from_pretrained(name, config=config).save_pretrained(folder)
    AutoProcessor.from_pretrained(name).save_pretrained(folder)


def test_the_training_guides(reader):
    shallow_copy(MODEL, reader.folder / MODEL)  # A folder of that name comes before the Hub.
    reader.follow("docs/training.md")
    assert any((reader.folder / "models/merged").glob("*.safetensors"))
    reader.follow("docs/clot.md")
    assert (reader.folder / "runs/clot/clot.json").is_file()
