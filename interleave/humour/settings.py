"""How jokes and their pictures are screened."""

from schemas.base import Frozen


class SafetySettings(Frozen):
    pass
