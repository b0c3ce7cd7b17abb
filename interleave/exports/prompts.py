"""Prompts with checkable answers, for reinforcement learning in TRL and verl."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import partial

import pyarrow as pa

from interleave.exports.controls import pictured_chains
from interleave.exports.examples import Turn, about, example_of
from interleave.exports.format import Format, Job, Launch, Part, Record, Row
from interleave.exports.trl import PIECES, lora_settings, message_of, write_with_images
from interleave.exports.writing import to_yaml
from interleave.models.tokens import token_counter
from interleave.solving.answers import INSTRUCTION, can_judge
from schemas.licence import LicenceClass

_REWARDS = "interleave.solving.answers"
_LONGEST_REPLY = 1024
_LONGEST_PROMPT = 8192
_TEXT = pa.string()
_TASK = {"family": _TEXT, "difficulty": pa.int64()}


def _rows(content: Callable[[Job, Turn, Record, Record], Record], job: Job) -> Iterator[Row]:
    count_tokens = token_counter(job.tokenizer_name)
    for each in pictured_chains(job):
        example, chain = example_of(each.outcome, job.with_images), each.chain
        answer = example.checkable_answer()
        if not (answer and can_judge(answer, chain.check)):
            job.counts["no answer"] += 1
            continue
        prompt = Turn("user", [*example.prompt().pieces, f"\n{INSTRUCTION}"])
        shown = [each.stored.get(it.id) for it in example.pictured() if it in example.posed()]
        task = {"family": chain.family or each.outcome.source, "difficulty": chain.difficulty}
        yield Row(
            about(each.outcome) | {"tokens": count_tokens(prompt.joined(""))},
            content(job, prompt, {"answer": answer, "check": chain.check}, task),
            tuple(str(image.path) for image in shown if image),
            lacks_images=not all(shown),
        )


def _for_trl(job: Job, prompt: Turn, truth: Record, task: Record) -> Record:
    return {"prompt": [message_of(prompt, job.with_images)]} | truth | task


def _write_for_trl(job: Job, part: Part, rows: Iterator[Row]) -> None:
    turns = pa.list_(pa.struct({"role": _TEXT, "content": PIECES if job.with_images else _TEXT}))
    write_with_images({"prompt": turns, "answer": _TEXT, "check": _TEXT} | _TASK, job, part, rows)


def _launch_trl(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    settings = lora_settings(job, licence, parts) | {
        "reward_funcs": [f"{_REWARDS}.reward"],
        "num_generations": 8,
        "max_completion_length": _LONGEST_REPLY,
        "learning_rate": 1e-5,
        "eval_strategy": "no",
        "output_dir": f"../grpo-{licence}",
    }
    name = f"grpo-{licence}.yaml"
    return Launch(f"trl grpo --config {name}", {name: to_yaml(settings)})


def _for_verl(job: Job, prompt: Turn, truth: Record, task: Record) -> Record:
    return {
        "data_source": f"interleave/{task['family']}",
        "prompt": [message_of(prompt, with_images=False)],
        "ability": "reasoning",
        "reward_model": {"style": "rule", "ground_truth": json.dumps(truth, ensure_ascii=False)},
        "extra_info": task,
    }


def _write_for_verl(job: Job, part: Part, rows: Iterator[Row]) -> None:
    fields = {
        "data_source": _TEXT,
        "prompt": pa.list_(pa.struct({"role": _TEXT, "content": _TEXT})),
        "ability": _TEXT,
        "reward_model": pa.struct({"style": _TEXT, "ground_truth": _TEXT}),
        "extra_info": pa.struct(_TASK | {"index": pa.int64()}),
    }
    numbered = (
        row._replace(content=row.content | {"extra_info": row.content["extra_info"] | {"index": n}})
        for n, row in enumerate(rows)
    )
    write_with_images(fields, job, part, numbered)


def _launch_verl(job: Job, licence: LicenceClass, parts: Sequence[Part]) -> Launch:
    def files(split: str) -> str:
        own = (f"{it.stem}.parquet" for it in parts if it.folder == f"{licence}/{split}")
        return ",".join(own)

    model = "Qwen2.5-VL-7B-Instruct" if job.with_images else "Qwen2.5-7B-Instruct"
    options = [
        "algorithm.adv_estimator=grpo",
        f"'data.train_files=[{files('train')}]'",
        f"'data.val_files=[{files('validation') or files('train')}]'",
        f"data.max_prompt_length={_LONGEST_PROMPT}",
        f"data.max_response_length={_LONGEST_REPLY}",
        f"actor_rollout_ref.model.path=Qwen/{model}",
        "actor_rollout_ref.rollout.n=8",
        "reward.custom_reward_function.path=reward.py",
        "reward.custom_reward_function.name=compute_score",
    ]
    name = f"verl-{licence}.args"
    reward = f"from {_REWARDS} import compute_score\n\n__all__ = ['compute_score']\n"
    return Launch(
        f"xargs -a {name} python -m verl.trainer.main_ppo YOUR_CLUSTER_OPTIONS",
        {name: "\n".join(options) + "\n", "reward.py": reward},
    )


_ADVICE = (
    "A row is a prompt and its checked answer. The reward is 1 or 0, and needs Interleave in the "
    "trainer's environment. A rollout is one reply, so nothing is drawn during it."
)
_prompts = partial(Format, suffix=".parquet", advice=_ADVICE, has_images=True, has_chains=False)
GRPO = _prompts(rows=partial(_rows, _for_trl), write=_write_for_trl, launch=_launch_trl)
VERL = _prompts(rows=partial(_rows, _for_verl), write=_write_for_verl, launch=_launch_verl)
