"""The tables and keys of a recipe, read from its types."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo


@dataclass(frozen=True)
class Table:
    path: tuple[str, ...]
    """Empty for the keys at the top of the file."""
    field: FieldInfo | None
    shape: type[BaseModel]

    @property
    def repeats(self) -> bool:
        return self.field is not None and get_origin(bare(self.field.annotation)) is tuple

    @property
    def header(self) -> str:
        name = ".".join(self.path)
        return f"[[{name}]]" if self.repeats else f"[{name}]"

    @property
    def keys(self) -> dict[str, FieldInfo]:
        return {name: field for name, field in _fields(self.shape) if not _table_type(field)}


def tables(
    shape: type[BaseModel], path: tuple[str, ...] = (), field: FieldInfo | None = None
) -> Iterator[Table]:
    yield Table(path, field, shape)
    for name, inner in _fields(shape):
        if inner_shape := _table_type(inner):
            yield from tables(inner_shape, (*path, name), inner)


def bare(kind: Any) -> Any:
    """A type without its constraints and its `| None`."""
    if get_origin(kind) is Annotated:
        return bare(get_args(kind)[0])
    others = [each for each in get_args(kind) if each is not NoneType]
    is_optional = get_origin(kind) in (Union, UnionType) and len(others) == 1
    return bare(others[0]) if is_optional else kind


def is_table(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, BaseModel)


def _fields(shape: type[BaseModel]) -> Iterator[tuple[str, FieldInfo]]:
    return ((name, field) for name, field in shape.model_fields.items() if not field.exclude)


def _table_type(field: FieldInfo) -> type[BaseModel] | None:
    kind = bare(field.annotation)
    item: Any = get_args(kind)[0] if get_origin(kind) is tuple else kind
    return item if is_table(item) else None
