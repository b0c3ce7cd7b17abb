"""Mid-training on shards, alone and in two processes."""

import json

import numpy as np
import pytest
import torch
import transformers as tf
from safetensors.torch import load_file
from typer.testing import CliRunner

from clot.example import Example
from clot.model import RuntimeSettings
from clot.model.network import Network
from clot.model.sample import Sample
from clot.training import TuneSettings, read_record, tune
from interleave.api.training import midtrain
from interleave.cli import app
from schemas.errors import InterleaveError
from tests.clot.tiny_models import END, START, Plain, noise, text_model, vision_model
from tests.clot.torchrun import in_two_processes

QUICK = {"dtype": "float32", "batch_tokens": 200, "learning_rate": 0.01}


def row(number, source="openstax", **more):
    text = f"[TEXT] Take {number}.\n[IMAGE] <{'a line, ' * (number % 4)}{number} dots>"
    return {"id": f"{source}:{number}", "text": text, "source": source, "section": "one"} | more


def write(run, name, rows):
    (run / name).parent.mkdir(parents=True, exist_ok=True)
    (run / name).write_text("".join(f"{json.dumps(each)}\n" for each in rows))


@pytest.fixture
def run(tmp_path):
    run = tmp_path / "run"
    write(run, "shards/open/train-00000.jsonl", map(row, range(10)))
    write(run, "shards/open/validation-00000.jsonl", [row(n, section="two") for n in (20, 21, 22)])
    write(run, "shards/non-commercial/train-00000.jsonl", [row(n, "arxiv") for n in range(10)])
    return run


@pytest.fixture(scope="module")
def llama(tmp_path_factory):
    return text_model(tmp_path_factory.mktemp("llama"))


def mean_loss(name, rows):
    model = tf.AutoModelForCausalLM.from_pretrained(name)
    tokenizer = tf.AutoTokenizer.from_pretrained(name)
    documents = [torch.tensor([[START, *tokenizer.encode(each["text"]), END]]) for each in rows]
    sizes = [ids.shape[1] - 1 for ids in documents]
    return np.average([model(ids, labels=ids).loss.item() for ids in documents], weights=sizes)


def test_no_gradient_crosses_from_one_document_to_another(llama):
    network = Network(llama, RuntimeSettings(dtype="float32"))
    documents = network.encoder.documents(["aaaa" * 5, "bbbb" * 50, "cccc" * 3])
    samples = [Sample(tokens, np.arange(len(tokens)) > 0) for tokens in documents]
    embeddings = network.model.get_input_embeddings().weight.requires_grad_()
    passes = []
    network.model.register_forward_hook(lambda *_: passes.append(1))
    scores = network.log_probabilities(samples).split([len(each) - 1 for each in documents])
    assert len(passes) == 1
    for tokens, own in zip(documents, scores, strict=True):
        (gradient,) = torch.autograd.grad(own.sum(), embeddings, retain_graph=True)
        assert set(gradient.any(1).nonzero()[:, 0].tolist()) == set(tokens[:-1].tolist())


def test_packed_losses_equal_those_of_each_document_alone(run, llama, tmp_path):
    result = midtrain(run, llama, tmp_path / "out", settings=QUICK | {"batch_tokens": 9999})
    record = read_record(tmp_path / "out")
    held = [row(n) for n in (20, 21, 22)]
    assert record.losses[1] == pytest.approx(mean_loss(llama, map(row, range(10))), abs=1e-4)
    assert record.validation_losses[0] == pytest.approx(mean_loss(llama, held), abs=1e-4)
    assert record.validation_losses[1] == pytest.approx(mean_loss(result, held), abs=1e-4)
    assert record.validation_losses[1] < record.validation_losses[0]


def test_the_command_keeps_to_licences_shares_and_budget(run, llama, tmp_path):
    write(run, "decisions/open/train-00000.jsonl", map(row, range(30, 40)))
    (tmp_path / "my.toml").write_text(
        "\ufeffrank = 4\r\n[mixture]\r\nmax_tokens = 600\r\n", "utf-8"
    )

    def command(*options):
        arguments = [run, "--model", llama, "--out", tmp_path / "out", *options]
        done = CliRunner().invoke(app, ["clot", "midtrain", *map(str, arguments)])
        assert done.exit_code == 0, done.exception
        return done.output, {
            each.source: each.tokens for each in read_record(tmp_path / "out").sources
        }

    output, tokens = command()
    assert set(tokens) == {"openstax", "decisions"}
    assert "the non-commercial data is left out" in output
    both = "--licence", "open", "--licence", "non-commercial"
    _, tokens = command(*both, "--share", "arxiv=50%", "--settings", tmp_path / "my.toml")
    assert 260 < tokens["arxiv"] <= 300
    assert read_record(tmp_path / "out").tokens == sum(tokens.values()) <= 600
    assert read_record(tmp_path / "out").settings["rank"] == 4
    for options, message in (
        ({"licences": ["share-alike"]}, "there is no share-alike data"),
        ({"licences": ["free"]}, "licences.0: Input should be 'open'"),
        ({"settings": {"rnak": 1}}, "did you mean rank"),
        ({"shares": {"pdf": 0.5}}, "pdf has a share"),
    ):
        with pytest.raises(InterleaveError, match=message):
            midtrain(run, llama, tmp_path / "refused", **options)


def test_no_row_vanishes_and_none_leaks_from_validation(run, llama, tmp_path):
    other = tmp_path / "other"
    rows = [row(0), row(20), row(50, section="two"), row(51, text="x" * 300), {"id": "a"}]
    write(other, "shards/open/train-00000.jsonl", rows)
    with (other / "shards/open/train-00000.jsonl").open("ab") as file:
        file.write(b'\n{"id": "b", "text": "\xff"}\n{"id": "c", "te')
    midtrain([run, other], llama, tmp_path / "out", settings=QUICK | {"max_length": 100})
    record = read_record(tmp_path / "out")
    assert {cause: each.count for cause, each in record.left_out.items()} == {
        "bad row": 3,
        "repeated id": 2,
        "in a validation section": 1,
    }
    assert record.tokens == 301 + sum(len(row(n)["text"]) + 1 for n in range(10))


@pytest.mark.parametrize("full", [False, True])
def test_a_vision_models_result_starts_the_next_stage(run, tmp_path, full):
    base = vision_model(tmp_path / "base")
    result = midtrain(run, base, tmp_path / "mid", full=full, learning_rate=0.01)
    before, after = (
        tf.AutoModelForImageTextToText.from_pretrained(each).state_dict() for each in (base, result)
    )
    changed = [name for name in after if name not in before or not after[name].equal(before[name])]
    assert changed
    assert all(name.startswith(("model.language_model.", "lm_head.")) for name in changed)

    seen = Example(prompt="a", response="Take", picture=noise(tmp_path / "a.png", 0))
    tune([seen], str(result), TuneSettings(dtype="float32"), tmp_path / "next", progress=False)
    plain, middle = (
        -Plain(str(each)).scores(seen, "Take<|im_end|>").mean().item() for each in (base, result)
    )
    assert read_record(tmp_path / "next").losses[1] == pytest.approx(middle, abs=1e-4)
    assert middle != pytest.approx(plain, abs=1e-3)


def test_two_processes_train_what_one_does(run, llama, tmp_path):
    # Some steps hold one document, which leaves a process idle, and some need several passes.
    settings = QUICK | {"batch_tokens": 70, "pass_tokens": 20, "checkpoint_minutes": 0}
    file = tmp_path / "settings.toml"
    file.write_text("".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items()))
    one = midtrain(run, llama, tmp_path / "one", settings=file)
    options = "--model", llama, "--settings", file, "--out", tmp_path / "two"
    assert in_two_processes("clot", "midtrain", run, *options).count("Trained on 10 rows") == 1
    alone, together = read_record(tmp_path / "one"), read_record(tmp_path / "two")
    assert together.losses == pytest.approx(alone.losses, abs=1e-3)
    assert together.validation_losses == pytest.approx(alone.validation_losses, abs=1e-3)
    first, second = (
        load_file(each / "adapter_model.safetensors") for each in (one, tmp_path / "two/adapter")
    )
    torch.testing.assert_close(first, second, atol=2e-3, rtol=0)
