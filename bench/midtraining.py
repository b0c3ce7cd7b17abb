"""Does a model learn from the images in the shards? `python -m bench.midtraining [RUN...]`.

SmolLM2-135M is mid-trained three times, on the same number of tokens:

- ours: chains, and samples that decide whether to draw;
- removed: the same without any [IMAGE] or [DECISION], and with more chains to make up for them;
- shuffled: the chains' descriptions, and the samples' decisions, dealt out again at random.

The chains are the runs', or else the books' worked examples as printed. The decisions are the
model-labelled ones in bench/data. A third of the sections are held out from both.
Without `--full` it trains and tests on a quarter as much, which is too little to conclude from.
"""

import argparse
import json
import tempfile
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from bench.common import books, examples, rows
from bench.gain.labelled import labelled_cases, written_cases
from clot.model import RuntimeSettings
from clot.model.lora import load_adapter, use_lean_forward
from clot.model.network import Network
from clot.model.sample import Sample
from clot.model.scoring import score
from clot.training import MidtrainSettings, midtrain, read_record
from interleave.storage.shards import shard_files, split_of
from interleave.writing.printed import printed_chain
from schemas.chain import Step
from schemas.statistics import auc
from schemas.tagged import parse_tagged, to_tagged

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SETTINGS = MidtrainSettings(learning_rate=1e-3, batch_tokens=1000)
TOKENS = 50_000
HELD_OUT_SHARE, HELD_OUT_IMAGES = 1 / 3, 80
LONGEST_CHAIN, CONTEXT, FOLLOWING = 1500, 400, 240  # In characters.
CHOICES = {True: "Draw here.", False: "Words are enough here."}

Steps = list[tuple[str, str]]


class Passage(NamedTuple):
    section: str
    steps: Steps

    @property
    def held_out(self) -> bool:
        return split_of(self.section, HELD_OUT_SHARE) == "validation"


def tagged(steps: Steps) -> str:
    return to_tagged(Step(id=0, tag=tag, text=text, author="source") for tag, text in steps)


def shard_texts(runs: list[Path]) -> list[tuple[str, str]]:
    """An earlier run's chains come first."""
    texts = {}
    for run in runs:
        files = sorted(shard_files(run / "shards"))
        found = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
        for row in shuffled(found):
            texts.setdefault(row["id"], (row["section"], row["text"]))
    return [*texts.values()]


def shuffled(items: list) -> list:
    return Random(0).sample(items, len(items))


def read_chains(runs: list[Path]) -> list[Passage]:
    if runs:
        texts = shard_texts(runs)
    elif books():
        whole = shuffled([each for each in examples().values() if each.figures and not each.holes])
        texts = [(each.section, to_tagged(printed_chain(each).steps)) for each in whole]
    else:
        cases = (
            each for each in written_cases(rows("chains-tuning.jsonl")) if each.label == "needed"
        )
        texts = [(each.section, to_tagged(each.chain.steps)) for each in cases]
    chains = [Passage(section, parse_tagged(text)) for section, text in texts]
    return [each for each in chains if "IMAGE" in dict(each.steps)]


def read_decisions() -> list[Passage]:
    """One for each example whose labels agree, and as many of each kind at each length."""
    labelled = rows("images-tuning.jsonl") + rows("images-held-out.jsonl") if books() else []
    by_example = defaultdict(list)
    for case in labelled_cases(
        row for row in labelled if row["label"] in ("needed", "unnecessary")
    ):
        by_example[case.chain.steps[0].text].append(case)
    groups = defaultdict(list)
    for case, *others in by_example.values():
        if all(other.label == case.label for other in others):
            draws = case.label == "needed"
            before = (step.text for step in case.chain.around(case.image)[0] if step.tag == "TEXT")
            steps = [("CONTEXT", "\n".join(before)[:CONTEXT]), ("DECISION", CHOICES[draws])]
            sample = Passage(case.section, steps + [("IMAGE", case.image.text[:FOLLOWING])] * draws)
            groups[(sample.held_out, len(steps[0][1]) // 100), draws].append(sample)
    return [
        sample
        for (stratum, draws), group in groups.items()
        for sample in Random(0).sample(
            group, min(len(group), len(groups.get((stratum, not draws), ())))
        )
    ]


def arms(chains: list[Steps], decisions: list[Steps]) -> dict[str, list[Steps]]:
    images = [step for steps in chains for step in steps if step[0] == "IMAGE"]
    dealt = iter(shuffled(images))
    endings = shuffled([steps[1:] for steps in decisions])
    return {
        "ours": decisions + chains,
        "removed": [
            [step for step in steps if step[0] not in ("IMAGE", "DECISION")]
            for steps in decisions + chains
        ],
        "shuffled": [steps[:1] + ending for steps, ending in zip(decisions, endings, strict=True)]
        + [[next(dealt) if step[0] == "IMAGE" else step for step in steps] for steps in chains],
    }


def train(documents: list[Steps], budget: int, count: Callable[[Steps], int], out: Path) -> Path:
    lines = []
    for number, steps in enumerate(documents):
        if count(steps) <= budget:
            budget -= count(steps)
            lines.append(json.dumps({"id": str(number), "text": tagged(steps)}))
    shard = out / "run/shards/open/train-00000.jsonl"
    shard.parent.mkdir(parents=True)
    shard.write_text("\n".join(lines), encoding="utf-8")
    return midtrain([out / "run"], MODEL, SETTINGS, out)


def after_images(chains: list[Passage], count: int) -> list[tuple[str, str, str, str]]:
    """Section, the chain through an image, the same with another's image, and the next text."""
    cuts = []
    for section, steps in chains:
        places = [
            place
            for place, (tag, _) in enumerate(steps[:-1])
            if tag == "IMAGE" and steps[place + 1][0] == "TEXT"
        ]
        for place in places[:1]:
            following = tagged(steps[place + 1 :]).partition("\n[IMAGE]")[0].partition("\n[DEC")[0]
            if len(tagged(steps[: place + 1])) <= LONGEST_CHAIN and len(following) > FOLLOWING / 2:
                cuts.append((section, steps[:place], steps[place], following[6 : 6 + FOLLOWING]))
    del cuts[count:]
    return [
        (section, *(f"{tagged([*before, it])}\n[TEXT]" for it in (image, cuts[n - 1][2])), text)
        for n, (section, before, image, text) in enumerate(cuts)
    ]


def nats(network: Network, pairs: list[tuple[str, str]]) -> np.ndarray:
    """For each context and target, the target's loss and its number of tokens."""
    samples = []
    for context, target in pairs:
        start, whole = network.encoder.documents([context, context + target])
        samples.append(Sample(whole[:-1], np.arange(len(whole) - 1) >= len(start) - 1))
    return np.array([(-float(each.sum()), len(each)) for each in score(network, samples)])


def measure(network: Network, cuts: list, decisions: list[Passage]) -> dict[str, np.ndarray]:
    """For each measure and item, a numerator and a denominator."""
    both = nats(network, [(context, cut[3]) for cut in cuts for context in cut[1:3]])
    own, other = both[::2], both[1::2]
    found = {"loss": own, "use": np.c_[other[:, 0] - own[:, 0], own[:, 1]]}
    if decisions:
        contexts = [f"{tagged(each.steps[:1])}\n[DECISION]" for each in decisions]
        losses = nats(network, [(it, f" {CHOICES[d]}") for it in contexts for d in (False, True)])
        margins = losses[::2, 0] - losses[1::2, 0]
        draws = np.array([each.steps[1][1] == CHOICES[True] for each in decisions])
        found["accuracy"] = np.c_[(margins > 0) == draws, np.ones(len(draws))]
        found["auc"] = np.c_[margins, draws]
    return found


def value(name: str, items: np.ndarray) -> float:
    if name == "auc":
        return auc(*(items[items[:, 1] == side, 0] for side in (1, 0)))
    return items[:, 0].sum() / items[:, 1].sum()


def report(results: dict, name: str, sections: list[str]) -> dict[str, float]:
    """Intervals are paired, and resample whole sections."""
    groups = [np.flatnonzero(np.array(sections) == each) for each in sorted(set(sections))]
    picks = np.random.default_rng(0).integers(len(groups), size=(2000, len(groups)))
    samples = [np.concatenate([groups[pick] for pick in row]) for row in picks]
    values = {arm: round(value(name, found[name]), 4) for arm, found in results.items()}
    spread = {
        arm: np.array([value(name, found[name][sample]) for sample in samples])
        for arm, found in results.items()
    }
    print(f"{name}: {len(sections)} items from {len(groups)} sections")
    for arm in results:
        (low, high), (least, most) = (
            np.percentile(each, [2.5, 97.5]) for each in (spread[arm], spread["ours"] - spread[arm])
        )
        gap = f"ours less this {values['ours'] - values[arm]:+.3f} ({least:+.3f} to {most:+.3f})"
        print(f"  {arm:<10}{values[arm]:.3f} ({low:.3f} to {high:.3f})  {gap * (arm != 'ours')}")
    return values


def main(runs: list[Path], thinning: int) -> None:
    chains, decisions = read_chains(runs), read_decisions()[::thinning]
    cuts = after_images([each for each in chains if each.held_out], HELD_OUT_IMAGES // thinning)
    asked = [each for each in decisions if each.held_out]
    taught = [each.steps for each in decisions if not each.held_out]
    short = [
        it.steps for it in chains if not it.held_out and len(tagged(it.steps)) <= LONGEST_CHAIN
    ]
    print(f"{len(chains)} chains, {len(short)} of them for training; {len(taught)} decisions too")
    network = Network(MODEL, RuntimeSettings())

    def count(steps: Steps) -> int:
        return len(network.encoder.documents([tagged(steps)])[0]) - 1

    data = arms(short, taught)
    budget = min(TOKENS // thinning, sum(map(count, data["removed"])))
    results = {"base": measure(network, cuts, asked)}
    for arm, documents in data.items():
        with tempfile.TemporaryDirectory() as folder:
            adapter = train(documents, budget, count, Path(folder))
            record = read_record(Path(folder))
            print(f"{arm}: {record.examples} documents, {record.tokens:,} tokens", flush=True)
            trained = Network(MODEL, RuntimeSettings())
            use_lean_forward(load_adapter(trained.model, adapter))
        results[arm] = measure(trained, cuts, asked)
    summary = {name: report(results, name, [cut[0] for cut in cuts]) for name in ("loss", "use")}
    for name in ("accuracy", "auc") if asked else ():
        summary[name] = report(results, name, [each.section for each in asked])
    loss = summary["loss"]
    ratio = min(loss["removed"], loss["shuffled"]) / loss["ours"]
    print(json.dumps({"ratio": round(ratio, 4), **summary}))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", type=Path)
    parser.add_argument("--full", action="store_true", help=f"{TOKENS:,} tokens for each arm")
    arguments = parser.parse_args()
    main(arguments.runs, 1 if arguments.full else 4)
