"""The dataset card, and each licence class's list of attributions."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from jinja2 import Environment, StrictUndefined
from pydantic import BaseModel

from interleave.exports.format import Format
from interleave.exports.spool import Entry, class_of
from interleave.exports.summary import Exported
from interleave.exports.writing import to_yaml
from interleave.models.tokens import public_name
from interleave.publishing.report import Report
from interleave.publishing.run_folder import stored_recipe
from schemas.files import read_record

_CREDITS_SHOWN = 20
_RENDER_SUMMARY = "render.json"
_MARKUP = re.compile(r"(https?://[^\s<>|`\[\]\\]*[\w/])|[\\`*_\[\]<>|&$!]")


class _Rendered(BaseModel):
    """Of a render's summary, whose own type would import every drawing library."""

    models: dict[str, str] = {}


def card(
    summary: Exported, kind: Format, runs: Mapping[Path, Report], entries: Sequence[Entry]
) -> str:
    causes, pruned = Counter[tuple[str, str]](), Counter[str]()
    for report in runs.values():
        causes.update({(each.status, each.cause): each.documents for each in report.causes})
        pruned.update(report.pruned_steps)
    licences = Counter((class_of(each.licence), each.licence) for each in entries)
    splits: dict[tuple[str, str], Counter[str]] = {}
    for part in summary.parts:
        counts = splits.setdefault((part.licence_class, part.split), Counter())
        counts.update(part.model_dump(include={"rows", "tokens", "images"}))
    credits = _credits(entries)
    environment = Environment(
        undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True, finalize=_number
    )
    environment.filters |= {"plain": _plain}
    template = Path(__file__).with_name("card.md.jinja").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        header=to_yaml(_header(licences, splits, kind.suffix, summary.images > 0)),
        summary=summary,
        kind=kind,
        judges=Counter(each.judged_by for each in entries),
        reports=runs.values(),
        causes=causes,
        pruned=pruned,
        models=_models(runs),
        splits=splits,
        licences=licences,
        credits=credits[:_CREDITS_SHOWN],
        more_credits=max(0, len(credits) - _CREDITS_SHOWN),
        openstax=any("openstax.org" in line for line in credits),
    )


def _models(runs: Mapping[Path, Report]) -> dict[str, str]:
    names: dict[str, set[str]] = {}
    for run, report in runs.items():
        for job, name in _models_of(run, report).items():
            names.setdefault(job, set()).add(public_name(name))
    return {job: ", ".join(sorted(each)) for job, each in names.items()}


def _models_of(run: Path, report: Report) -> dict[str, str]:
    recipe = stored_recipe(run)
    # The scorer works where no critic does, and a generated task needs neither.
    is_read = bool(report.sources.keys() - {"tasks"})
    is_judged = is_read and report.model and report.writing.drafts
    is_scored = is_read and not is_judged
    named = {
        "Wrote the chains": report.model,
        "Judged the chains": (recipe.critic or recipe.model).name if is_judged else None,
        "Scored the images": report.scorer if is_scored else None,
        "Looked at the pictures": recipe.vision.name if recipe.vision else None,
    }
    models = {job: name for job, name in named.items() if name}
    if (rendered := run / _RENDER_SUMMARY).exists():
        models |= read_record(rendered, _Rendered).models
    return models


def attributions(entries: Iterable[Entry]) -> str:
    lead = "The text is adapted from these works, and pictures may be added."
    return "\n".join(["# Attribution", "", lead, "", *_credits(entries), ""])


def _credits(entries: Iterable[Entry]) -> list[str]:
    counts = Counter((each.attribution, each.licence) for each in entries)
    rows = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    return [f"- {_plain(work)} ({_plain(licence)}; rows: {n:,})" for (work, licence), n in rows]


def _header(
    licences: Iterable[tuple[str, str]],
    splits: Iterable[tuple[str, str]],
    suffix: str,
    with_images: bool,
) -> dict[str, Any]:
    ids = {
        "other" if name == "restricted" else "-".join(spdx.lower().split())
        for name, spdx in licences
    }
    files: dict[str, list[dict[str, str]]] = {}
    for name, split in splits:
        files.setdefault(name, []).append(
            {"split": split, "path": f"{name}/{split}/part-*{suffix}"}
        )
    configs = [
        {"config_name": name, "default": place == 0, "data_files": files[name]}
        for place, name in enumerate(files)
    ]
    return {
        "license": sorted(ids),
        "task_categories": ["image-text-to-text" if with_images else "text-generation"],
        "tags": ["synthetic", "reasoning", "interleaved"],
    } | ({"configs": configs} if suffix else {"viewer": False})


def _plain(text: str) -> str:
    """A source's words on one line, with no markup but their addresses."""
    return _MARKUP.sub(lambda it: f"<{it[1]}>" if it[1] else f"\\{it[0]}", " ".join(text.split()))


def _number(value: object) -> object:
    return f"{value:,}" if isinstance(value, int) else value
