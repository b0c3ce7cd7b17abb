"""What a run may spend."""

from schemas.base import Frozen


class BudgetSettings(Frozen):
    pass
