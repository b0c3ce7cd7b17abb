"""Controls, and what trains on them: tiny random models, by the real trainers."""

import json
import re
from pathlib import Path

import datasets
import pyarrow.parquet as pq
import pytest
import trl
from transformers.utils.chat_template_utils import render_jinja_template
from trl.data_utils import prepare_multimodal_messages
from trl.scripts import grpo

import interleave
from clot.model.leap_model import LeapModel, Written
from interleave.exports import CONTROLS
from interleave.solving import answers
from tests.clot.tiny_models import stock_template, text_model, vision_model
from tests.exports.runs import jsonl_rows


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")


@pytest.fixture(scope="module")
def chains(export):
    return jsonl_rows(export("chains"))


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return text_model(tmp_path_factory.mktemp("small"))


@pytest.mark.parametrize("control", CONTROLS)
def test_a_control_keeps_the_question_and_the_answer(export, chains, control):
    rows = jsonl_rows(export("jsonl", control=control))
    assert len(rows) >= len(chains) - 2
    for name, row in rows.items():
        chain, text = chains[name], row["text"]
        posed, drawn = chain["text"].split("\n")[:2], re.findall(r"\[IMAGE\].*", chain["text"])[1:]
        assert text.split("\n")[:2] == posed and text.endswith(f"Answer: {chain['answer']}")
        now = re.findall(r"\[IMAGE\].*", text)[1:]
        if control == "shuffled":
            alike = [it["text"] for it in chains.values() if it["split"] == chain["split"]]
            assert len(now) == len(drawn) and not {*now} & {*drawn}
            assert all(any(each in other for other in alike) for each in now)
        else:
            assert not now and "[DECISION]" not in text and row["tokens"] < chain["tokens"]
        assert (chain["text_only"].split("\n")[0] in text) or control != "text-only"
        assert text.count("\n") == 2 or control != "answers"


def test_shuffled_pixels_follow_the_chains_own_calls(export):
    ours, control = (jsonl_rows(export("swift", control=it)) for it in (None, "shuffled"))
    drawing = [name for name, row in control.items() if row["images"][1:]]
    for name in drawing:
        assert control[name]["messages"] == ours[name]["messages"]
        (given, drawn, *_), (same, other, *_) = ours[name]["images"], control[name]["images"]
        assert given == same and drawn != other
    assert len(drawing) > 5


def test_trl_renders_its_own_tool_calls(export):
    rows = datasets.load_dataset(str(export("trl", style="openai")), "open", split="train")
    row = next(each for each in rows if "search-2" in each["id"])
    messages = prepare_multimodal_messages(row["messages"], images=row["images"])
    (text,), _ = render_jinja_template(
        [messages], json.loads(row["tools"]), chat_template=stock_template("qwen3_vl")
    )
    call = r'<tool_call>\n\{"name": "draw", "arguments": \{"on": 1, "marks": \["zoom [^"]*"\]\}\}'
    assert re.search(call, text) and text.count("<|image_pad|>") == 2 and "<tools>" in text


@pytest.mark.parametrize("midtrain", [False, True])
def test_one_call_trains_and_scores_the_arms(tasks, small, tmp_path, midtrain):
    model = small if midtrain else vision_model(tmp_path / "model", "idefics3")
    options = {"controls": ["answers"], "limit": 4, "midtrain": midtrain, "max_tokens": 900}
    done = interleave.compare(tasks, model, tmp_path, solving={"max_tokens": 3}, **options)
    ours, control = done.arms
    assert ours.tokens <= 900 and control.tokens == pytest.approx(ours.tokens, rel=0.01)
    assert control.rows > ours.rows and control.trained_tokens > 0
    assert ours.evaluation.style == ("document" if midtrain else "inline")
    assert [it.id for it in ours.evaluation.marks] == [it.id for it in control.evaluation.marks]
    assert [row[3] for row in done.table()[:3]] == ["Arm", "interleaved", "answers"]


def test_no_arm_reads_decision_samples_since_a_control_has_none(small, tmp_path):
    interleave.run("tasks:swaps", run := tmp_path / "run", limit=30)
    assert jsonl_rows(run, "decisions/open/train-*.jsonl")
    options = {"controls": (), "ablations": (), "limit": 1, "solving": {"max_tokens": 1}}
    interleave.compare(run, small, tmp_path, problems="tasks:swaps", midtrain=True, **options)
    rows = jsonl_rows(tmp_path / "interleaved-0" / "data")
    assert {row["source"] for row in rows.values()} == {"tasks"}


def test_a_model_that_sees_but_was_taught_in_words_is_asked_in_words(tasks, export, tmp_path):
    model, tuned = vision_model(tmp_path / "model", "idefics3"), tmp_path / "tuned"
    interleave.sft(export("trl", descriptions_only=True), model, tuned, max_steps=1)
    options = {"limit": 1, "ablations": (), "settings": {"max_tokens": 1}, "out": tmp_path / "out"}
    assert interleave.evaluate(tasks, tuned, **options).style == "descriptions"


def test_a_description_is_replaced_before_the_model_reads_on(tasks, small, tmp_path, monkeypatch):
    """The model copies its description into its answer."""
    batches = []

    def continuations(self, prompts, *_, **__):
        batches.append(len(prompts))
        for at, prompt in enumerate(prompts):
            text = self._network.encoder.tokenizer.decode(prompt)
            seen = re.search(r"Look.\n(?:\[IMAGE\] <(.*)>)?", text)
            said = f"Answer: ({seen[1]})" if seen else f"[TEXT] Look.\n[IMAGE] <{at}>\n"
            yield Written(at, said, 1, False)

    monkeypatch.setattr(LeapModel, "continuations", continuations)
    interleave.evaluate(tasks, small, style="document", limit=2, out=tmp_path)
    rows = map(json.loads, (tmp_path / "transcripts.jsonl").read_text().splitlines())
    assert " ".join(row["answer"] for row in rows) == "(0) (None) () (1) (1) (None) () (0)"
    assert batches == [2, 2, 6]


def test_grpo_takes_a_step_by_the_shipped_config(export, small, tmp_path, monkeypatch):
    folder, rewards = export("grpo", descriptions_only=True), []
    # A random model is never right, and equal rewards would teach nothing.
    monkeypatch.setattr(
        answers,
        "is_right",
        lambda *_: rewards.append(len(rewards) % 2) or rewards[-1],
    )
    monkeypatch.chdir(folder)
    words = f"--config grpo-open.yaml --model_name_or_path {small} --output_dir {tmp_path}/out"
    words += " --max_steps 1 --max_completion_length 4 --num_generations 2 --use_cpu --bf16 false"
    words += " --gradient_accumulation_steps 2 --logging_steps 1 --report_to none"
    parser = trl.TrlParser(
        (grpo.GRPOScriptArguments, trl.GRPOConfig, trl.ModelConfig, trl.DatasetMixtureConfig)
    )
    grpo.main(*parser.parse_args_and_config(words.split()))
    (step, *_) = json.loads(Path(tmp_path, "out/checkpoint-1/trainer_state.json").read_text())[
        "log_history"
    ]
    assert step["reward"] == 0.5 and step["grad_norm"] > 0


def test_the_rewards_know_a_right_reply_from_a_wrong_one(export, chains):
    def rows(name):
        return pq.read_table(export(name) / "open/train").to_pylist()

    for row, other in zip(rows("grpo"), rows("verl"), strict=True):
        replies = [chains[row["id"]]["text"], "Answer: Z100", ""]
        said = [[{"role": "assistant", "content": each}] for each in replies]
        assert answers.reward(said, [row["answer"]] * 3, [row["check"]] * 3, id=0) == [1, 0, 0]
        truth = other["reward_model"]["ground_truth"]
        assert [answers.compute_score("", each, truth, extra_info={}) for each in replies] == [
            1,
            0,
            0,
        ]
        assert other["prompt"][0]["content"].count("<image>") == len(other["images"]) == 1
    pairs = [("0.5 m", r"$\frac{1}{2}$ m"), ("paris.", "Paris"), ("4 m", "5 m"), ("B", "A")]
    given, expected = zip(*pairs, strict=True)
    assert answers.reward(given, expected, [None] * 4) == [1, 1, 0, 0]
