"""Turning rated answers into screened contests."""

from pathlib import Path

from interleave.api.inputs import Inputs, recipe_from
from interleave.api.waiting import finish
from interleave.humour.report import Preparation
from interleave.terminal.progress import run_progress
from schemas.files import user_path


def prepare(
    inputs: Inputs, out: str | Path, *, limit: int | None = None, progress: bool = False
) -> Preparation:
    """Writes the `oogiri` sources' screened contests to `out/contests.jsonl`, or resumes."""
    from interleave.running.contests import prepare_contests

    recipe = recipe_from(inputs, limit, (), (), {})
    with run_progress(progress) as display:
        return finish(prepare_contests(recipe, user_path(out), display))
