"""The page's HTML. Templates escape everything that `markup` has not drawn."""

import json
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from interleave.audit import markup, phrases
from interleave.audit.images import Markable, is_pruning, markable_images
from interleave.storage.corpus import Summary
from interleave.storage.reviews import MAX_NAME, MAX_NOTE, REASONS, Panel, Review
from schemas.chain import Chain
from schemas.document import Block
from schemas.outcome import Outcome
from schemas.sentences import sentences
from schemas.tagged import to_tagged


@pass_context
def _prose(context: Context, text: str) -> Markup:
    """A joke is kept as it was typed, and its dollars are money."""
    document = context["outcome"].document
    return escape(text) if document and document.game else markup.prose(text)


GLANCE_MILLISECONDS = 300
"""A verdict that comes sooner after its item appears was meant for the item before."""
_FILES = Path(__file__).with_name("page")
_TEMPLATES = Environment(
    loader=FileSystemLoader(_FILES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= {
    "prose": _prose,
    "code": markup.code,
    "count": "{:,}".format,
    "percent": phrases.percent,
    "rate": phrases.rate,
    "points": phrases.points,
    "words": phrases.words,
}
_TEMPLATES.globals |= {"phrases": phrases, "is_pruning": is_pruning}


class Page(NamedTuple):
    html: str
    policy: str


def render(template: str, **values: Any) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(**values)


def page(title: str, scripts: Collection[str], data: Mapping[str, Any], body: str = "") -> Page:
    """One document with its style and scripts, which alone its policy allows."""
    style = _read("page.css") + _read("chain.css") + _read("summary.css")
    script = "".join(_read(f"{name}.js") for name in scripts)
    reach = "img-src data:" if "live" not in scripts else "img-src 'self' data:; connect-src 'self'"
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; {reach}; "
        "base-uri 'none'; form-action 'none'"
    )
    timed = {**data, "glance": GLANCE_MILLISECONDS}
    html = render(
        "page",
        title=title,
        policy=policy,
        style=Markup(style),
        script=Markup(script),
        scripts=scripts,
        data=Markup(json.dumps(timed, ensure_ascii=False).replace("<", "\\u003c")),
        body=Markup(body),
        reasons=REASONS,
        limits={"note": MAX_NOTE, "name": MAX_NAME},
    )
    return Page(html, policy)


def is_plots(html: bytes) -> bool:
    """Whether it is a summary or a comparison, which a newer one may replace, or is empty."""
    return not html or (" · Interleave review</title>".encode() in html and b"<script" not in html)


def _read(name: str) -> str:
    return (_FILES / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def chain_view(
    outcome: Outcome,
    pictures: Collection[str],
    earlier: Sequence[tuple[str, Review]] = (),
    original: Summary | None = None,
) -> str:
    """Holds nothing that the critic or a gate said."""
    steps = list(outcome.chain.steps) if outcome.chain else []
    images = markable_images(outcome)
    # What the gates threw away cannot be judged without the images that they took out of it.
    for image in images if outcome.status == "rejected" else ():
        if not image.is_kept:
            later = (at for at, step in enumerate(steps) if step.id > image.step.id)
            steps.insert(next(later, len(steps)), image.step)
    kept = " ".join(" ".join(step.text.split()) for step in steps)
    document = outcome.document
    # Only 0.1.0 mixed the source's sentences with the model's.
    is_mixed = bool(outcome.chain and outcome.chain.is_pruned)
    return render(
        "chain",
        earlier=earlier if outcome.status == "accepted" else (),
        original=original,
        is_mixed=is_mixed,
        outcome=outcome,
        document=document,
        steps=steps,
        images={image.step.id: image for image in images},
        pictures=pictures,
        picture_of=lambda image: _picture_of(image, pictures),
        blocks=[
            (block, list(_pieces(block, kept)) if is_mixed else [(block.text, "")])
            for block in document.blocks
        ]
        if document
        else [],
        figures={figure.id: figure for figure in document.figures} if document else {},
        shown={step.figure: step.author for step in steps},
        tagged=to_tagged(outcome.chain.steps) if outcome.chain else "",
    )


def gates_view(outcome: Outcome, pictures: Collection[str], others: Panel) -> str:
    """What is held back until the reviewer has judged."""
    images = markable_images(outcome)
    as_images = [verdict for image in images for verdict in image.verdicts]
    failed = [each for each in outcome.verdicts if not each.passed and each not in as_images]
    return render(
        "gates",
        outcome=outcome,
        images=images,
        picture_of=lambda image: _picture_of(image, pictures),
        passed=sorted(
            {e.gate for e in outcome.verdicts} - {e.gate for e in outcome.verdicts if not e.passed}
        ),
        failed=failed,
        repair=list(_repair(outcome.draft, outcome.chain)),
        others=others,
    )


def _picture_of(image: Markable, pictures: Collection[str]) -> str | None:
    names = f"step:{image.step.id}", f"figure:{image.step.figure}", f"markup:{image.step.figure}"
    return next((name for name in names if name in pictures), None)


def _repair(draft: Chain | None, chain: Chain | None) -> Iterator[tuple[str, str, str]]:
    """What the repair removed and added, each with its tag and text."""
    if not (draft and chain):
        return
    old, new = (
        [(str(step.tag), step.text) for step in each.steps]
        + ([("SHORT ANSWER", each.answer)] if each.answer else [])
        for each in (draft, chain)
    )
    for kind, start, end, first, last in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind != "equal":
            yield from (("removed", *step) for step in old[start:end])
            yield from (("added", *step) for step in new[first:last])


def _pieces(block: Block, kept: str) -> Iterator[tuple[str, str]]:
    """The block's sentences. Each is `same` if the chain has it word for word, or else `gone`."""
    is_whole = block.kind != "text" or " ".join(block.text.split()) in kept
    for piece in [block.text] if is_whole else sentences(block.text):
        is_kept = block.part == "background" or " ".join(piece.split()) in kept
        spaced = piece if is_whole or not piece[-1].isascii() else f"{piece} "
        yield spaced, "same" if is_kept else "gone"
