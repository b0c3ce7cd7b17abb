"""Where parsing, scoring and drawing run."""

from schemas.base import Frozen


class WorkerSettings(Frozen):
    pass
