"""A model rewords the reasoning of a generated task, and code holds it to the facts."""

import re

from interleave.writing.asking import Model, Prompts, UnreadableError, plain_request, tagged_lines
from schemas.chain import Chain, Step
from schemas.tagged import to_tagged

_MAX_TOKENS = 4000
_MOST_GROWTH = 2
# The words in which the generators state facts. A paraphrase of one counts as a change.
_WORDS = """
    up down left right above below top bottom north east south west horizontal vertical
    red blue green orange purple yellow white black circle square triangle star diamond
    series parallel real virtual positive negative even odd smallest largest lowest widest
    one two three four first second third fourth last no not never only all both neither
    Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec sin cos
""".split()  # noqa: SIM905
_FACT = re.compile(
    r"\$[^$]*\$|[A-Za-z]*\d+(?:\.\d+)?|[-−+×÷/=≈→∠√²∞∪]|(?<![A-Za-z'])(?!I\b)[A-Z]+[a-k]?(?![a-z])"
    rf"|(?i:(?<![a-z])(?:{'|'.join(_WORDS)})(?![a-z]))"
    r"|[上下左右东南西北红蓝绿橙紫黄白黑串并虚正负奇偶不没无只都]"
)


async def reworded(chain: Chain, model: Model, prompts: Prompts) -> Chain:
    """The problem, the pictures and the answer are never the model's to change."""
    own = {e.id for e in chain.steps[:-1] if e.part == "solution" and e.tag != "IMAGE"}
    shown = (f"[STEP {e.id}] {e.text}" if e.id in own else to_tagged([e]) for e in chain.steps)
    request = plain_request(prompts.opening("reword"), "\n".join(shown), _MAX_TOKENS)
    texts = await model.read(request, _by_step)
    terms = _terms(chain)

    def kept(step: Step) -> Step:
        text = texts.get(str(step.id), "")
        fits = len(step.text) / _MOST_GROWTH <= len(text) <= len(step.text) * _MOST_GROWTH
        is_same = _facts(text, terms) == _facts(step.text, terms)
        if step.id in own and fits and is_same and text != step.text:
            return step.model_copy(update={"text": text, "author": "model"})
        return step

    return chain.with_steps(map(kept, chain.steps))


def _by_step(reply: str) -> dict[str, str]:
    lines = tagged_lines(reply, ("STEP", "TEXT", "IMAGE", "CODE", "DECISION"))
    if not (texts := {number: " ".join(text.split()) for tag, number, text in lines if number}):
        raise UnreadableError("each line must start like [STEP 3]")
    return texts


def _terms(chain: Chain) -> re.Pattern[str]:
    """The facts of any task, and what this one's pictures call things."""
    marks = (mark for step in chain.steps if step.spec for mark in step.spec["marks"])
    labels = {word for mark in marks for word in re.findall(r"[^\W\d]{2,}", mark.partition(":")[2])}
    return re.compile("|".join([*sorted(labels, key=lambda e: (-len(e), e)), _FACT.pattern]))


def _facts(text: str, terms: re.Pattern[str]) -> list[str]:
    return [each.lower() for each in terms.findall(text.replace("n't", " not"))]
