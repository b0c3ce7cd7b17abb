"""What the scorer model is asked about an image. The texts share prefixes, which it reads once."""

from collections.abc import Sequence

from gates.gain.setting import Setting
from schemas.models import Continuation, Likelihood, Scorer

_DESCRIPTION, _FOLLOWING, _OPENING, _RECENT = 400, 300, 700, 1300
"""The most characters of each that the model reads. The word counts see all of them."""
_FIGURE = "\nFigure:"


def probe(settings: Sequence[Setting], scorer: Scorer) -> list[dict[str, Likelihood]]:
    asked = [continuations(setting) for setting in settings]
    found = iter(scorer.score([each for probes in asked for each in probes.values()]))
    return [{name: next(found) for name in probes} for probes in asked]


def continuations(setting: Setting) -> dict[str, Continuation]:
    description = f" {setting.description[:_DESCRIPTION]}"
    before = setting.before
    if len(before) > _OPENING + _RECENT:
        before = f"{before[:_OPENING]}\n{before[-_RECENT:]}"
    following = "\n" + "\n".join(setting.after)[:_FOLLOWING]
    pairs = {
        "as_photo": ("A photograph:", description),
        "as_diagram": ("Labels and layout of the geometry diagram:", description),
        "given_before": (before + _FIGURE, description),
    }
    if setting.after:
        pairs |= {
            "given_both": (before + following + _FIGURE, description),
            "following_without": (before, following),
            "following_with": (before + _FIGURE + description, following),
        }
    if setting.earlier_images:
        earlier = "\n".join(setting.earlier_images)[-_DESCRIPTION:]
        pairs["given_images"] = f"Figure: {earlier}{_FIGURE}", description
    return {name: Continuation(context=a, target=b) for name, (a, b) in pairs.items()}
