"""An image's description, and the text around it that it is judged against."""

from typing import NamedTuple

from gates.verdicts import text_of, working
from schemas.chain import Chain, Step


class Setting(NamedTuple):
    description: str
    problem: str
    before: str
    after: tuple[str, ...]
    earlier_images: tuple[str, ...]
    steps_since_drawing: int | None
    """How many steps of text follow the last image that is not one of the problem's givens."""


def setting_of(image: Step, chain: Chain) -> Setting:
    before, after = chain.around(image)
    # A sentence written to go with the image would vouch for any image, so it does not count.
    later = [step.text if step.needs != image.id else step.original for step in working(after)]
    drawn = [at for at, step in enumerate(before) if step.role not in (None, "given")]
    return Setting(
        description=image.text,
        problem=text_of(step for step in before if step.part == "problem"),
        before=text_of((step for step in before if step.needs != image.id), "TEXT", "CODE"),
        after=tuple(text for text in later if text),
        earlier_images=tuple(step.text for step in before if step.tag == "IMAGE"),
        steps_since_drawing=len(working(before[drawn[-1] :])) if drawn else None,
    )
