"""New problems that a model poses from an accepted textbook chain."""

from gates.answer import same_answer
from gates.structure import draws
from gates.verdicts import Fault, problem_text, verdict
from interleave.concurrency import together
from interleave.writing.asking import Model, Prompts, UnreadableError, plain_request, tagged_lines
from interleave.writing.kinds import kind_of
from interleave.writing.replies import tidy
from interleave.writing.solver import Solver
from interleave.writing.writer import language_line
from schemas.chain import Step, Verdict
from schemas.document import Block, Document
from schemas.outcome import Outcome
from schemas.tagged import to_tagged

SOURCE = "variants"
_TOKENS_A_PROBLEM = 400


def is_seed(outcome: Outcome) -> bool:
    document, chain = outcome.document, outcome.chain
    return bool(document and chain and kind_of(document).has_variants and draws(chain))


def variant(seed: Outcome, number: int, question: str = "") -> Document:
    """With its seed's licence, credit and section, and so its split."""
    assert seed.document and seed.chain, "a seed has both"
    asked = to_tagged(step for step in seed.chain.steps if step.part == "problem")
    return Document(
        **seed.document.model_dump(include={"section", "licence", "origin", "title"}),
        id=f"{SOURCE}:{seed.id}/{number}",
        source=SOURCE,
        attribution=f"A model's variant of a problem in: {seed.document.attribution}",
        form="variant",
        blocks=(
            Block(kind="text", text=asked, part="background"),
            Block(kind="text", text=question, part="problem"),
        ),
    )


def seed_id(name: str) -> str:
    """Empty unless it is a variant's id."""
    source, _, rest = name.partition(":")
    return rest.rpartition("/")[0] if source == SOURCE else ""


async def pose(seed: Outcome, count: int, model: Model, prompts: Prompts) -> list[Document]:
    """In one request, so that the model can make them differ."""
    assert seed.chain, "a seed has one"
    asked = f"{to_tagged(seed.chain.steps)}\n\nPose {count}. {language_line(seed.chain.language)}"
    request = plain_request(prompts.opening("pose"), asked, _TOKENS_A_PROBLEM * (count + 1))
    questions = (await model.read(request, _questions))[:count]
    return [variant(seed, number, text) for number, text in enumerate(questions, start=1)]


async def answered(document: Document, solver: Solver) -> Document | Verdict:
    """Two blind solutions stand in for a book's answer, if code finds them equal."""
    question = problem_text(document)
    asked = [Step(id=0, tag="TEXT", text=question, author="model", part="problem")]
    first, second = await together(solver.answer(asked, sample) for sample in (1, 2))
    if (result := same_answer(first, second, question)) != "equal":
        return verdict("blind", Fault(result, f"two blind solutions give {first} and {second}"))
    blocks = *document.blocks, Block(kind="text", text=first, part="solution")
    return document.model_copy(update={"answer": first, "blocks": blocks})


def _questions(reply: str) -> list[str]:
    found = [tidy(text) for _, _, text in tagged_lines(reply, ("QUESTION",)) if text.strip()]
    if not found:
        raise UnreadableError("each problem needs a line that starts with [QUESTION]")
    return found
