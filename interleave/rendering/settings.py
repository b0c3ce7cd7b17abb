"""How chains get their pictures."""

from schemas.base import Frozen


class RenderSettings(Frozen):
    pass
