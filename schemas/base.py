"""The base of every record and settings type."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """Immutable, and a mistyped key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")
