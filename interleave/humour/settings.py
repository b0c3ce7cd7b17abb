"""How jokes and their pictures are screened."""

from pydantic import Field

from schemas.base import Frozen


class SafetySettings(Frozen):
    enabled: bool = Field(default=True, description="Screen jokes and their pictures.")
