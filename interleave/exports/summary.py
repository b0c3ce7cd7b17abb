"""What an export holds."""

from interleave.exports.format import Part
from schemas.base import Frozen
from schemas.mixture import Portion


class Exported(Frozen):
    format: str
    style: str
    control: str | None
    rows: int
    tokens: int
    images: int
    longest: int
    """The tokens of the longest row, without its pictures or a chat template."""
    unjudged: int
    """Rows that no critic has read, other than generated tasks."""
    lacking_images: int
    """Chains that were left out because one of their pictures failed or is not drawn yet."""
    illegible: int
    """Chains that were left out because the trainer would shrink their pictures too far."""
    other_licences: int
    outside_mixture: int
    tokenizer: str
    sources: tuple[Portion, ...]
    parts: tuple[Part, ...]
    commands: dict[str, str]
    """For each licence class, what starts training from the export's folder."""
    notes: tuple[str, ...]
