"""Each kind of work, and how it is screened, written and checked."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from gates.admission import admission
from gates.completeness import completeness
from gates.quoting import given_figures, no_drawings, real_figures
from gates.structure import interleaved, leaps, one_language, structure
from gates.verdicts import Gate
from interleave.writing import imported, jokes, sources
from schemas.chain import Chain, Role, Verdict
from schemas.document import Document
from schemas.language import word_counts
from schemas.outcome import Status

_WORDS_OF_WORKING = 15


@dataclass(frozen=True)
class Kind:
    name: str
    prompts: tuple[str, ...] = ()
    """The writer's, in order. Without any, the source brings the finished chain."""
    critic: tuple[str, ...] = ("critic",)
    screens: Iterable[tuple[Callable[[Document], Verdict], Status]] = ((completeness, "rejected"),)
    """Free checks before any model, and how each ends a document."""
    triaged: bool = False
    brief: Callable[[Document], str] = sources.whole
    """What the writer reads of the document."""
    evidence: Callable[[Document], str] = sources.whole
    """What the critic reads of it."""
    finish: Callable[[Chain, Document], Chain] = lambda chain, document: chain
    """Adds what is not the writer's to write."""
    checks: tuple[Gate, ...] = (structure, one_language)
    figure_role: Role = "reasoning"
    """Of a source's figure that the reasoning shows."""
    answer: Literal["shown", "hidden", "none"] = "none"
    """The source's answer is `shown` to the writer, `hidden` from it, or there is `none`."""
    printable: bool = True
    """It gives a chain as printed, when no model is named."""
    chooses: bool = True
    """Its chains decide whether to draw, so they may decide not to."""
    has_variants: bool = False
    max_tokens: int = 3000


EXAMPLE = Kind(
    "example",
    ("write", "write_example"),
    triaged=True,
    checks=(structure, one_language, given_figures),
    answer="shown",
    has_variants=True,
)
EXERCISE = replace(
    EXAMPLE,
    name="exercise",
    prompts=("write", "write_exercise"),
    brief=sources.problem,
    answer="hidden",
    printable=False,
)
VARIANT = replace(
    EXERCISE,
    name="variant",
    critic=("critic", "critic_variant"),
    screens=(),
    triaged=False,
    checks=(structure, one_language, interleaved),
    has_variants=False,
)
PAPER = Kind(
    "paper",
    ("write", "write_paper"),
    checks=(structure, one_language, real_figures, no_drawings, interleaved),
    figure_role="evidence",
    max_tokens=8000,
)
DESIGN = Kind(
    "design",
    ("write", "write_design"),
    triaged=True,
    checks=(structure, one_language, real_figures),
    figure_role="evidence",
    max_tokens=4000,
)
JOKE = Kind(
    "joke",
    ("write_joke",),
    critic=("critic_joke",),
    screens=((admission, "skipped"),),
    brief=jokes.brief,
    evidence=lambda document: "",
    finish=jokes.finish,
    checks=(leaps, one_language),
    printable=False,
    chooses=False,
    max_tokens=800,
)
FINISHED = Kind("finished", screens=(), chooses=False)
IMPORTED = Kind(
    "imported",
    evidence=sources.problem,
    finish=imported.described,
    checks=(imported.whole_images, interleaved),
    answer="shown",
    chooses=False,
)

_BY_FORM = {"paper": PAPER, "design": DESIGN, "humour": JOKE, "variant": VARIANT, "task": FINISHED}


def kind_of(document: Document) -> Kind:
    if document.chain:
        return FINISHED if document.form == "task" else IMPORTED
    if document.form == "exercise" and not _has_working(document):
        return EXERCISE
    return _BY_FORM.get(document.form, EXAMPLE)


def _has_working(document: Document) -> bool:
    """Most exercises print only their answer."""
    printed = (each.text for each in document.blocks if each.part == "solution" and not each.figure)
    characters, words = word_counts("\n".join(printed))
    return characters / 2 + words >= _WORDS_OF_WORKING
