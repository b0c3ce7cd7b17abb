"""Scoring chains of one to five images, against one plain forward pass per score.

Both sides score each chain in turn, in one process. The times are CPU seconds or, on a GPU,
wall seconds.
"""

import json
import time
from random import Random

import torch
from transformers import AutoModelForCausalLM

import sources
from bench.common import SAMPLES, books, examples
from gates.gain.signals import continuations, surroundings
from interleave.models import ScorerSettings, open_scorer
from interleave.models.encoding import Encoder
from interleave.writing.printed import printed_chain
from schemas.chain import Chain
from schemas.pretrained import choose_device

TOLERANCE_NATS = 0.01
CHAINS_OF_EACH_SIZE = 2


def real_chains():
    """Seeded examples whose solutions have one to five figures, as the books print them."""
    illustrated = [each for each in examples().values() if each.figures and not each.holes]
    printed = [printed_chain(each) for each in Random(0).sample(illustrated, len(illustrated))]
    for count in range(1, 6):
        sized = [chain for chain in printed if len(scored(chain)) == count]
        yield from sized[:CHAINS_OF_EACH_SIZE]


def scored(chain):
    return [step for step in chain.steps if step.tag == "IMAGE"]


def sample_chains():
    """The sample book's five longest solutions, with one to five of its figures spread through."""
    documents = sources.read(sources.parse_source(f"openstax:{SAMPLES}"))
    printed = [printed_chain(each).steps for each in documents]
    figures = [step for steps in printed for step in steps if step.role == "reasoning"]
    texts = sorted(([step for step in steps if step.tag == "TEXT"] for steps in printed), key=len)
    for count, steps in enumerate(texts[-5:], start=1):
        places = [1 + (len(steps) - 1) * number // count for number in range(count)]
        for place, figure in reversed(list(zip(places, figures, strict=False))):
            steps.insert(place, figure)
        yield Chain(steps=[step.model_copy(update={"id": at}) for at, step in enumerate(steps)])


@torch.inference_mode()
def plain(model, pair):
    tokens = torch.tensor([pair.tokens[:-1]], device=model.device)
    logits = model(tokens, use_cache=False, logits_to_keep=len(pair.target)).logits[0]
    table = logits.log_softmax(-1)
    return float(table[range(len(pair.target)), pair.target].sum())


def main():
    settings = ScorerSettings(dtype="float32")
    scorer, encoder = open_scorer(settings), Encoder(settings.name)
    model = AutoModelForCausalLM.from_pretrained(settings.name, dtype=torch.float32)
    model.to(choose_device(settings.device))
    clock = time.process_time if model.device.type == "cpu" else time.perf_counter
    ours = baseline = worst = 0.0
    for chain in real_chains() if books() else sample_chains():
        probes = (continuations(surroundings(image, chain)) for image in scored(chain))
        asked = [each for probe in probes for each in probe]
        if not ours:  # Loads the weights, and warms both sides up.
            scorer.score(asked[:1])
            plain(model, encoder.encode(asked[:1])[0])
        start = clock()
        found = scorer.score(asked)
        middle = clock()
        expected = [plain(model, pair) for pair in encoder.encode(asked)]
        end = clock()
        ours, baseline = ours + middle - start, baseline + end - middle
        worst = max(
            worst, *(abs(a.log_probability - b) for a, b in zip(found, expected, strict=True))
        )
        print(f"{len(scored(chain))} images: {middle - start:.2f} s against {end - middle:.2f} s")
    assert worst < TOLERANCE_NATS, f"the scores differ by {worst} nats"
    figures = {"ours_s": ours, "plain_s": baseline, "worst_nats": worst, "ratio": baseline / ours}
    print(json.dumps({name: round(value, 4) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
