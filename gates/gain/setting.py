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
    adjacent: bool
    """No text stands between this image and the one before."""


def setting_of(image: Step, chain: Chain) -> Setting:
    before, after = chain.around(image)
    # A sentence written to go with the image would vouch for any image, so it does not count.
    later = [step.text if step.needs != image.id else step.original for step in working(after)]
    shown = [step for step in before if step.tag != "DECISION"]
    return Setting(
        description=image.text,
        problem=text_of(step for step in before if step.part == "problem"),
        before=text_of((step for step in before if step.needs != image.id), "TEXT", "CODE"),
        after=tuple(text for text in later if text),
        earlier_images=tuple(step.text for step in before if step.tag == "IMAGE"),
        adjacent=bool(shown) and shown[-1].tag == "IMAGE",
    )
