"""CPU for a request against bespokelabs-curator, and how busy a 128-slot server is kept.

The first run installs curator in an environment of its own, in the user's cache.
"""

import json
import subprocess
import sys
import venv
from pathlib import Path
from statistics import median

from platformdirs import user_cache_path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT))

from bench.calling.server import loaded  # noqa: E402

VERSION = "0.1.31"
REQUESTS = 3000
ROUNDS = 3
# Fast enough that the client is the limit; and a model's pace, at which it must not be.
FAST_SECONDS, MODEL_SECONDS = 0.05, 1.0
BUSY_REQUESTS = 2000


def curator_python() -> Path:
    folder = user_cache_path("interleave-bench") / f"curator-{VERSION}"
    python = folder / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    if not (folder / "installed").exists():
        venv.create(folder, with_pip=True, clear=True)
        install = ["-m", "pip", "install", "-q", "--no-compile", f"bespokelabs-curator=={VERSION}"]
        subprocess.run([python, *install], check=True, stdout=sys.stderr)
        (folder / "installed").touch()
    return python


def job(python: str | Path, client: str, requests: int, latency: float) -> tuple[float, float]:
    """CPU milliseconds for a request, and the share of the slots in use."""
    with loaded(latency) as (base_url, load):
        command = [python, "-m", f"bench.calling.{client}", base_url, str(requests)]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr[-3000:])
    return json.loads(done.stdout.splitlines()[-1]), load.busy_share(requests)


def main() -> None:
    pythons = {"ours": sys.executable, "peer": curator_python()}
    times = {client: [] for client in pythons}
    for _ in range(ROUNDS):
        for client, python in pythons.items():
            times[client].append(job(python, client, REQUESTS, FAST_SECONDS)[0])
            print(f"{client}: {times[client][-1]:.2f} ms a request", flush=True)
    ours, peer = map(median, times.values())
    _, busy = job(sys.executable, "ours", BUSY_REQUESTS, MODEL_SECONDS)
    figures = {"ours_ms": ours, "curator_ms": peer, "busy": busy, "ratio": peer / ours}
    print(json.dumps({name: round(value, 3) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
