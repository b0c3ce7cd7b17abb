"""How chains are written."""

import re
from pathlib import Path
from typing import Any

from pydantic import Field, NonNegativeFloat, PositiveInt, field_validator, model_validator

from schemas.base import Frozen
from schemas.game import LANGUAGE_NAMES


class WriterSettings(Frozen):
    language: str | None = Field(
        default=None,
        description="The chains' language, as a two-letter code such as `en` or `zh`. Unset: each "
        "source's own. A joke always keeps its own.",
    )
    words_share: float = Field(
        default=0.25,
        ge=0,
        le=1,
        description="The largest share of a source's chains that decide not to draw, rounded up.",
    )
    triage: bool = Field(
        default=True,
        description="Have the model sort documents in one cheap request for many, and write only "
        "those that are worth it. Off: every document is written.",
    )
    max_tokens: PositiveInt | None = Field(
        default=None,
        description="The longest reply. Unset: 3,000 tokens for a problem, 4,000 for a design, "
        "8,000 for a paper and 800 for a joke.",
    )
    attempts: PositiveInt = Field(
        default=3, description="The most requests for one reply that can be read."
    )
    temperature: NonNegativeFloat | None = Field(
        default=None, description="For the writer's first attempt. Unset leaves it to the model."
    )
    passage_characters: PositiveInt = Field(
        default=12_000,
        description="The most text of a paper or a design that goes into one chain. A Chinese "
        "character counts as three.",
    )
    reword_tasks: float = Field(
        default=0,
        ge=0,
        le=1,
        description="The share of generated tasks whose reasoning the model rewords. A step whose "
        "facts change is put back.",
    )
    prompts: Path | None = Field(
        default=None,
        description="A folder whose files replace the built-in prompts of the same names, such as "
        "write.toml, write_paper.toml and critic.toml.",
    )

    @model_validator(mode="before")
    @classmethod
    def _opens_stored_recipes(cls, given: Any) -> Any:
        """Runs of 0.1.0 store `shared_schema`, and no reply has a schema now."""
        if isinstance(given, dict):
            return {key: value for key, value in given.items() if key != "shared_schema"}
        return given

    @field_validator("language")
    @classmethod
    def _is_a_code(cls, typed: str | None) -> str | None:
        if typed is None:
            return None
        named = {name.lower(): code for code, name in LANGUAGE_NAMES.items()}
        code = named.get(plain := typed.strip().lower()) or re.split("[-_]", plain)[0]
        if not re.fullmatch("[a-z]{2}", code) or code in ("cn", "jp"):
            raise ValueError(f"{typed!r} is not a language's code, such as en, zh or ja")
        return code
