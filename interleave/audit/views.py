"""The page's HTML. Templates escape everything that `markup` has not drawn."""

import json
from base64 import b64encode
from collections.abc import Collection, Iterator, Mapping
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined, pass_context
from jinja2.runtime import Context
from markupsafe import Markup, escape

from interleave.audit import markup, phrases
from interleave.audit.images import Markable, markable_images
from interleave.storage.reviews import MAX_NAME, MAX_NOTE, REASONS, Panel
from schemas.document import Block
from schemas.outcome import Outcome
from schemas.sentences import sentences
from schemas.tagged import to_tagged


@pass_context
def _prose(context: Context, text: str) -> Markup:
    """A joke is kept as it was typed, and its dollars are money."""
    document = context["outcome"].document
    return escape(text) if document and document.game else markup.prose(text)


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
_TEMPLATES.globals["phrases"] = phrases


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
    html = render(
        "page",
        title=title,
        policy=policy,
        style=Markup(style),
        script=Markup(script),
        scripts=scripts,
        data=Markup(json.dumps(data, ensure_ascii=False).replace("<", "\\u003c")),
        body=Markup(body),
        reasons=REASONS,
        limits={"note": MAX_NOTE, "name": MAX_NAME},
    )
    return Page(html, policy)


def _read(name: str) -> str:
    return (_FILES / name).read_text(encoding="utf-8")


def _digest(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def chain_view(outcome: Outcome, pictures: Collection[str]) -> str:
    """Holds no score, and no gate's reason."""
    steps = list(outcome.chain.steps) if outcome.chain else []
    images = markable_images(outcome)
    # What the gates threw away cannot be judged without the images that they took out of it.
    for image in images if outcome.status == "rejected" else ():
        if not image.is_kept:
            later = (at for at, step in enumerate(steps) if step.id > image.step.id)
            steps.insert(next(later, len(steps)), image.step)
    kept = " ".join(" ".join(step.text.split()) for step in steps)
    document = outcome.document
    return render(
        "chain",
        outcome=outcome,
        document=document,
        steps=steps,
        images={image.step.id: image for image in images},
        pictures=pictures,
        picture_of=lambda image: _picture_of(image, pictures),
        blocks=[(block, list(_pieces(block, kept))) for block in document.blocks]
        if document
        else [],
        figures={figure.id: figure for figure in document.figures} if document else {},
        shown={step.figure: step.author for step in steps},
        tagged=to_tagged(outcome.chain.steps) if outcome.chain else "",
    )


def gates_view(outcome: Outcome, pictures: Collection[str], others: Panel) -> str:
    """What is held back until the reviewer has judged."""
    images = markable_images(outcome)
    as_images = [verdict for image in images if not image.is_kept for verdict in image.verdicts]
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
        others=others,
    )


def _picture_of(image: Markable, pictures: Collection[str]) -> str | None:
    names = f"step:{image.step.id}", f"figure:{image.step.figure}", f"markup:{image.step.figure}"
    return next((name for name in names if name in pictures), None)


def _pieces(block: Block, kept: str) -> Iterator[tuple[str, bool]]:
    """The block's sentences, and whether the chain has each word for word."""
    is_whole = block.kind != "text" or " ".join(block.text.split()) in kept
    for piece in [block.text] if is_whole else sentences(block.text):
        yield piece, " ".join(piece.split()) in kept
