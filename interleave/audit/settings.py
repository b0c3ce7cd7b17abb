"""The size of an audit, and its bar."""

from schemas.base import Frozen


class ReviewSettings(Frozen):
    pass
