"""Times every export format, and `hf` against writing the same rows with `datasets`.

If .ci/consumers has installed datatrove, `nanotron` is timed against its tokenizer too.
The argument is a run's folder, or a number of chains to make up: 11,500 by default.
"""

import json
import os
import random
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic

from PIL import Image

from interleave.exports import FORMATS, format_named
from interleave.exports.format import Job
from interleave.exports.writing import flat
from interleave.publishing.publish import shipped
from interleave.publishing.report import read_report
from interleave.rendering.store import FILE, image_steps, write_images
from schemas.document import Block
from tests.exports.runs import TOKENIZER, chain, draw, problem, say, write_run
from tests.samples import sample_documents

PICTURE_BYTES = 25_000
WITH_DATASETS = "import sys, bench.exports as it; it.with_datasets(*sys.argv[1:])"
DATATROVE_PYTHON = Path(__file__).parents[1] / ".tools/consumers/bin/python"
WITH_DATATROVE = """
import json, pathlib, sys
from datatrove.data import Document
from datatrove.pipeline.tokens import DocumentTokenizer

run, tokenizer, out = sys.argv[1:]
rows = (json.loads(line) for it in pathlib.Path(run).glob("*/*/*.jsonl") for line in it.open("rb"))
documents = (Document(row["text"], row["id"]) for row in rows)
DocumentTokenizer(out, tokenizer, eos_token="<|im_end|>").run(documents)
"""


def made_up(count):
    """Chains of about 3,000 tokens, from the sample book's paragraphs."""
    pick = random.Random(0)
    paragraphs = [it.text for each in sample_documents().values() for it in each.blocks if it.text]
    for number in range(count):
        texts = [" ".join(pick.sample(paragraphs, 5)) for _ in range(pick.randint(6, 18))]
        steps = [problem(texts[0]), *map(say, texts[1:])]
        for _ in range(pick.randint(1, 2)):
            steps.insert(pick.randint(2, len(steps)), draw(pick.choice(paragraphs)))
        yield chain(
            f"chain-{number}",
            *steps,
            split="validation" if pick.random() < 0.05 else "train",
            source=pick.choice(["openstax", "arxiv", "design"]),
            licence=pick.choice(["CC-BY-4.0"] * 4 + ["CC-BY-NC-SA-4.0"]),
            attribution=f"Work {number // 10}",
            blocks=[Block(kind="text", text=text, part="solution") for text in texts],
        ).model_copy(update={"tokens": sum(map(len, texts)) // 3})


def make_run(folder, count):
    write_run(folder, made_up(count))
    pick = random.Random(0)
    Image.new("RGB", (640, 480), "white").save(png := BytesIO(), "PNG")
    with write_images(folder) as store:
        for outcome in shipped(folder):
            for step in image_steps(outcome):
                # Decoders ignore the tail, which makes each file distinct and as heavy as a figure.
                store.put(outcome, step.id, png.getvalue() + pick.randbytes(PICTURE_BYTES))


def with_datasets(run, out):
    import datasets

    def rows():
        job = Job(Path(run), read_report(Path(run)), Path(out), Path(run, FILE).exists(), "")
        for row in format_named("hf").rows(job):
            pictures = [{"bytes": Path(it).read_bytes(), "path": None} for it in row.pictures]
            yield flat(row) | {"images": pictures}

    features = datasets.Dataset.from_list([next(rows())]).features
    features |= {"images": datasets.List(datasets.Image()), "answer": datasets.Value("string")}
    dataset = datasets.Dataset.from_generator(rows, features, cache_dir=out)
    dataset.shuffle(seed=0).to_parquet(Path(out, "all.parquet"))


def measured(*arguments, python=sys.executable):
    """The last argument, a scratch folder to write to, is added here."""
    with TemporaryDirectory() as out:
        started, quiet = monotonic(), subprocess.DEVNULL
        child = subprocess.Popen([python, *arguments, out], stdout=quiet, stderr=quiet)
        _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"failed: {arguments}")
        return {
            "cpu_s": round(usage.ru_utime + usage.ru_stime, 1),
            "wall_s": round(monotonic() - started, 1),
            "peak_mb": usage.ru_maxrss // 1024,
        }


def main(given="11500"):
    with TemporaryDirectory() as scratch:
        run = Path(scratch if given.isdigit() else given)
        if given.isdigit():
            make_run(run, int(given))
        options = [] if (run / FILE).exists() else ["--descriptions-only"]
        costs = {}
        for name in FORMATS:
            command = ["-m", "interleave", "export", run, "--format", name, *options, "--out"]
            costs[name] = measured(*command)
            print(name, costs[name], flush=True)
        costs["datasets"] = measured("-c", WITH_DATASETS, run)
        if DATATROVE_PYTHON.exists():
            peer = "-c", WITH_DATATROVE, run, TOKENIZER
            costs["datatrove"] = measured(*peer, python=DATATROVE_PYTHON)
    print(
        json.dumps(costs | {"ratio": round(costs["datasets"]["cpu_s"] / costs["hf"]["cpu_s"], 2)})
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
