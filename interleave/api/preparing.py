"""Turning rated answers into screened contests."""

from pathlib import Path

from interleave.api.inputs import Inputs, recipe_from
from interleave.api.waiting import finish
from interleave.humour.report import Preparation
from interleave.terminal.progress import run_progress
from schemas.files import user_path


def prepare(
    inputs: Inputs,
    out: str | Path,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key_env: str | None = None,
    limit: int | None = None,
    progress: bool = False,
) -> Preparation:
    """Writes the `oogiri` sources' screened contests to `out/contests.jsonl`, or resumes."""
    from interleave.running.contests import prepare_contests

    served = {"name": model, "base_url": base_url, "api_key_env": api_key_env}
    recipe = recipe_from(inputs, limit, (), (), served)
    with run_progress(progress) as display:
        return finish(prepare_contests(recipe, user_path(out), display))
