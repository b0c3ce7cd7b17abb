"""The results of `check` and `calibrate`, for a terminal."""

from collections.abc import Sequence
from pathlib import Path

from gates.gain.thresholds import Calibration
from interleave.terminal.display import say

_LISTED = 5


def print_check(rows: int, accepted: int, errors: Sequence[str], out: Path) -> None:
    for error in errors[:_LISTED]:
        say(f"not checked: {error}", "red", stderr=True)
    rejected = rows - accepted - len(errors)
    say(f"Wrote {out}: {accepted:,} accepted, {rejected:,} rejected, {len(errors):,} not checked")


def print_calibration(calibration: Calibration, out: Path) -> None:
    say(f"{'Control':<18}{'Images':>6}  {'AUC (95% interval)':<20}{'Accepted':>8}", "bold")
    for name, found in calibration.controls.items():
        quality = "{:.2f} ({:.2f}-{:.2f})".format(found.auc, *found.interval)
        say(f"{name:<18}{found.images:>6}  {quality:<20}{found.accepted:>8.0%}")
    say(
        f"\nThreshold {calibration.threshold:.3f} for {calibration.scorer} lets at most "
        f"{calibration.false_accept_rate:.0%} of these fakes through, neighbours aside. It keeps "
        f"{calibration.real_accepted:.0%} of {calibration.real_images} real images, needed or not."
    )
    _print_files(out)


def print_fit(calibration: Calibration, out: Path) -> None:
    (bad,) = calibration.controls.values()
    say(
        f"Threshold {calibration.threshold:.3f} for {calibration.scorer} keeps "
        f"{calibration.real_accepted:.0%} of the {calibration.real_images} images that reviewers "
        f"found good, and {bad.accepted:.0%} of the {bad.images} that they found bad."
    )
    say(
        "The score tells them apart with AUC {:.2f} ({:.2f}-{:.2f}).".format(bad.auc, *bad.interval)
    )
    if bad.interval[0] <= 0.5:
        say("That may be chance. Mark more images before you rely on it.", "yellow")
    _print_files(out)


def _print_files(out: Path) -> None:
    say(f"Plot: {out / 'calibration.png'}")
    say(f"To use it, set calibration = '{out / 'calibration.json'}' under [gates].")
