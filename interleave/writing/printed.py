"""A document as its source prints it, for a run with no model."""

import re

from gates.verdicts import text_of
from interleave.writing.kinds import kind_of
from schemas.chain import Chain, Step
from schemas.document import Document
from schemas.language import language_of


def printed_chain(document: Document) -> Chain:
    """Closing commentary stays out. A figure is its description, under its label if it is cited."""
    figures = {figure.id: figure for figure in document.figures}
    blocks = [each for each in document.blocks if each.part not in ("background", "commentary")]
    prose = "\n".join(block.text for block in blocks if not block.figure)
    steps: list[Step] = []
    for block in blocks:
        is_given = block.part != "solution" and all(step.part == "problem" for step in steps)
        fields = {"id": len(steps), "author": "source", "origin": block.origin}
        fields["part"] = "problem" if is_given else "solution"
        if not (figure := figures.get(block.figure or "")):
            fields |= {"tag": "CODE" if block.kind == "code" else "TEXT", "text": block.text}
        elif described := " ".join(dict.fromkeys([figure.description, figure.caption])).strip():
            is_cited = re.search(rf"{re.escape(figure.label)}(?!\d)", prose)
            fields |= {
                "tag": "IMAGE",
                "text": f"{figure.label}. {described}" if is_cited else described,
                "figure": figure.id,
                "role": "given" if is_given else kind_of(document).figure_role,
            }
        else:
            continue
        steps.append(Step.model_validate(fields))
    language = language_of(text_of(steps, "TEXT"))
    return Chain(steps=tuple(steps), answer=document.answer, language=language)
