"""LoRA on chains with their real pictures, from a `trl` export."""

import shutil
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Literal

from pydantic import AliasPath, BaseModel, Field, ValidationError

from clot.example import Conversation, Shown, Turn
from clot.libraries import require_training
from clot.model.sample import UnusableError
from clot.training.licences import choose_files
from clot.training.record import file_content, finished, new_record
from clot.training.settings import SftSettings
from clot.training.tuning import Rows, tune_rows
from schemas.errors import InterleaveError
from schemas.files import read_record, write_cached

_PICTURES = ".training-pictures"


class _Export(BaseModel):
    style: str = Field(default="prose", validation_alias=AliasPath("summary", "style"))
    images: int = Field(default=0, validation_alias=AliasPath("summary", "images"))


class _Piece(BaseModel):
    type: Literal["text", "image"]
    text: str | None = None


class _Message(BaseModel):
    role: Literal["system", "user", "assistant"]
    content: str | list[_Piece]


class _Image(BaseModel):
    data: bytes | None = Field(alias="bytes")


class _Row(BaseModel):
    messages: list[_Message]
    images: list[_Image | None] | None = None


def sft(
    export: Path, start: str, settings: SftSettings, out: Path, *, progress: bool = True
) -> Path:
    """Returns the adapter's folder. Call it again to resume."""
    require_training()
    files, notes = choose_files(
        lambda licence: sorted(Path(export, licence).glob("*/[!.]*.parquet")),
        settings.licences,
        f"{export} holds no trl export: make one with `interleave export RUN --format trl`",
    )
    record = new_record(start, settings, map(file_content, files))
    if result := finished(Path(out), record):
        return result
    if (summary := Path(export, "export.json")).is_file():
        made = read_record(summary, _Export)
        record = record.model_copy(update={"in_words": made.style == "prose" and not made.images})
    pictures = Path(out, _PICTURES)

    def split(validation: bool) -> Rows:
        chosen = (file for file in files if (file.parent.name == "validation") == validation)
        return dict(row for file in chosen for row in _rows(file, pictures))

    splits = split(False), split(True)
    result = tune_rows(*splits, record, settings, Path(out), progress, notes)
    shutil.rmtree(pictures, ignore_errors=True)
    return result


def _rows(file: Path, pictures: Path) -> Iterator[tuple[str, Conversation | UnusableError]]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        table = pq.ParquetFile(file)
        if "messages" not in table.schema_arrow.names:
            raise InterleaveError(
                f"{file} has no messages: export with --format trl, without --row-per-reply"
            )
        if "tools" in table.schema_arrow.names:
            raise InterleaveError(f"{file} has TRL's tool calls: export with --style inline")
        batches = table.iter_batches(64, columns=["messages", "images"])
        for number, row in enumerate((row for each in batches for row in each.to_pylist()), 1):
            where = f"{file}, row {number}"
            try:
                yield where, _conversation(_Row.model_validate(row), pictures)
            except ValidationError as error:
                yield where, UnusableError("bad row", error.errors()[0]["msg"])
            except UnusableError as error:
                yield where, UnusableError(error.cause, error.detail)
    except pa.ArrowException as error:
        raise InterleaveError(f"{file} is not a whole Parquet file: export again") from error


def _conversation(row: _Row, pictures: Path) -> Conversation:
    contents = [
        [_Piece(type="text", text=each.content)] if isinstance(each.content, str) else each.content
        for each in row.messages
    ]
    wanted = sum(piece.type == "image" for pieces in contents for piece in pieces)
    images = [image.data for image in row.images or () if image and image.data]
    if wanted != len(images):
        raise UnusableError("missing picture", f"it shows {wanted} and holds {len(images)}")
    shown = (Shown(picture=_stored(image, pictures)) for image in images)
    return tuple(
        Turn(
            role=message.role,
            parts=tuple(next(shown) if it.type == "image" else it.text or "" for it in pieces),
        )
        for message, pieces in zip(row.messages, contents, strict=True)
    )


def _stored(image: bytes, pictures: Path) -> str:
    """On disk, since a corpus's pictures do not fit in memory."""
    if not (file := pictures / sha256(image).hexdigest()).exists():
        write_cached(file, image)
    return str(file)
