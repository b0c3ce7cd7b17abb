"""Each training command and its Python call, with SmolLM2-135M on the sample questions.

The argument multiplies the work: the steps of a training, and the prompts and questions of a stage.
`ratio` is the Python calls' CPU time over the commands': near 1, both cost the same.
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import interleave
from bench.common import SAMPLES
from bench.load.library import write_library
from bench.load.runs import timed, write_recipe
from bench.load.server import load_server

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_inputs(folder, times):
    with load_server() as server:
        library = write_library(SAMPLES, folder / "library", 20 * times)
        interleave.run(interleave.Recipe(**server.recipe(library)), folder / "run")
    interleave.export(folder / "run", "trl", folder / "export", descriptions_only=True)
    source = {"kind": "oogiri", "location": str(SAMPLES / "../humour"), "tasks": ["T2T"]}
    jokes = interleave.Recipe(sources=[source | {"test_share": 0.3}], safety={"enabled": False})
    interleave.prepare(jokes, folder / "contests")
    tables = {
        "distractors": {"max_tokens": 16},
        "instructions": {"answers": times},
        "tune": {"batch_size": 2, "max_steps": times},
        "leap": {"max_tokens": 16},
        "refine": {"prompts": times},
        "evaluate": {"questions": times},
    }
    write_recipe(folder / "clot.toml", tables)


def jobs(inputs, out, times):
    """Each is a command's words, and the same as a call."""
    run, export, contests, recipe = (
        str(inputs / name) for name in ("run", "export", "contests", "clot.toml")
    )
    mid, sft, merged, data, tuned, examples = (
        str(out / name)
        for name in ("mid", "sft", "merged", "data", "tuned", "data/instructions.jsonl")
    )
    set_by = "--recipe", recipe
    given = f"recipe=interleave.load_clot_recipe({recipe!r})"
    tokens = 1000 * times
    yield (
        ["midtrain", run, "--model", MODEL, "--out", mid, "--max-tokens", tokens],
        f"interleave.midtrain({run!r}, {MODEL!r}, {mid!r}, max_tokens={tokens})",
    )
    yield (
        ["sft", export, "--model", mid, "--out", sft, "--epochs", 0.25],
        f"interleave.sft({export!r}, {mid!r}, {sft!r}, epochs=0.25)",
    )
    yield ["merge", sft, "--out", merged], f"interleave.merge({sft!r}, {merged!r})"
    yield (
        ["instructions", contests, "--model", MODEL, "--out", data, *set_by],
        f"clot.instructions({contests!r}, {MODEL!r}, {data!r}, {given})",
    )
    yield (
        ["tune", examples, "--model", MODEL, "--out", tuned, *set_by],
        f"clot.tune({examples!r}, {MODEL!r}, {tuned!r}, {given})",
    )
    yield (
        ["refine", contests, examples, "--model", tuned, "--out", data, *set_by],
        f"clot.refine({contests!r}, {examples!r}, {tuned!r}, {data!r}, {given})",
    )
    yield (
        ["evaluate", contests, "--model", tuned, "--out", data, *set_by],
        f"clot.evaluate({contests!r}, {{'tuned': {tuned!r}}}, {data!r}, {given})",
    )
    yield (
        ["infer", "--model", tuned, "--question", "Why is the moon late?", *set_by],
        f"clot.infer({tuned!r}, question='Why is the moon late?', {given})",
    )


def main():
    times, found = int(sys.argv[1]) if sys.argv[1:] else 1, {}
    with TemporaryDirectory() as scratch:
        write_inputs(inputs := Path(scratch), times)
        for words, _ in jobs(inputs, inputs / "by-command", times):
            found[words[0]] = {"by_command": timed("-m", "interleave", "clot", *words)}
        for words, call in jobs(inputs, inputs / "by-call", times):
            found[words[0]]["by_call"] = timed("-c", f"import clot, interleave; {call}")
            print(words[0], found[words[0]], flush=True)
    command, call = (
        sum(each[way]["cpu"] for each in found.values()) for way in ("by_command", "by_call")
    )
    print(json.dumps(found | {"ratio": round(call / command, 2)}))


if __name__ == "__main__":
    main()
