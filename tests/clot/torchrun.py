"""`torchrun -m interleave` in two processes, which import the libraries once between them."""

import os
import subprocess
import sys
from importlib.util import find_spec

_LAUNCHER = "import clot.training.running, torch.distributed.run as run; run.main()"


def in_two_processes(*words) -> str:
    options = "--nproc-per-node=2 --standalone --local-addr=127.0.0.1 --start-method=fork"
    entry = "--run-path", find_spec("interleave.__main__").origin
    done = subprocess.run(
        [sys.executable, "-c", _LAUNCHER, *options.split(), *entry, *words],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
