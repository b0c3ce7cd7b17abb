"""A render's summary for a terminal."""

from pathlib import Path

from interleave.rendering.summary import FAILURES_FILE, RenderSummary
from interleave.terminal.display import say
from schemas.counting import counted, plural

_ORIGINS = {
    "file": "from the sources' files",
    "markup": "drawn from specs or diagram text that came with the chains",
    "spec": "from the model's specs",
    "scene": "from the image model",
}


def print_render(summary: RenderSummary, folder: Path) -> None:
    say(f"{summary.chains:>7,} {plural(summary.chains, 'chain')}", "bold")
    say(f"{summary.complete:>7,} with all images", "green")
    for count, words, style in (
        (summary.failed, "with a failed image, kept out of exports with images", "red"),
        (summary.waiting, "waiting for another run", "yellow"),
        (summary.beyond_limit, "beyond the limit", "dim"),
    ):
        if count:
            say(f"{count:>7,} {words}", style)
    say(f"\n{summary.images:>7,} {plural(summary.images, 'image')}", "bold")
    for origin, count in summary.made.items():
        say(f"{count:>7,} {_ORIGINS[origin]}", "green")
    for cause in summary.causes:
        paid = f" ({cause.tokens:,} tokens)" * bool(cause.tokens)
        say(f"{cause.images:>7,} {cause.cause}{paid}, such as {cause.example}")
    if summary.not_tried:
        say(f"{summary.not_tried:>7,} not tried, as their chains lack another", "dim")
    spent = summary.spent
    if summary.prompt_tokens or spent.requests:
        say(
            f"\nThey took {summary.prompt_tokens:,} prompt and {summary.completion_tokens:,} reply "
            f"tokens{f', costing {summary.cost:,.2f}' * bool(summary.cost)}. This run made "
            f"{counted(spent.requests, 'new request')}, of "
            f"{spent.prompt_tokens + spent.completion_tokens:,} tokens."
        )
    if summary.pruned:
        say(f"Deleted {counted(summary.pruned, 'picture')} that no accepted chain shows.")
    if summary.causes:
        say(f"{folder / FAILURES_FILE} lists each image that is missing.")
