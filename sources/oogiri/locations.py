"""Where the tables are, and on what terms."""

import re
from pathlib import Path
from typing import NamedTuple

from schemas.errors import InterleaveError, first_line
from sources.licences import inherited_from
from sources.oogiri.rows import Row
from sources.oogiri.tables import SUFFIXES
from sources.tables import tables_under

HUB_NAME = "zhongshsh/CLoT-Oogiri-GO"
_FILES = "en.jsonl", "cn.jsonl", "jp.jsonl"
_LICENCE = "CC-BY-4.0"
_CREDIT = f"Oogiri-GO, by Zhong et al., https://huggingface.co/datasets/{HUB_NAME}"
# A Bokete number, or a Weibo or WeChat hash.
_ITS_ID = re.compile(r"\d{5,8}|[A-Za-z0-9_-]{28,}")


class Location(NamedTuple):
    root: Path
    tables: list[Path]
    name: str
    from_hub: bool = False


class Terms(NamedTuple):
    licence: str
    attribution: str


def locate(location: str) -> Location:
    path = Path(location).expanduser().absolute()
    if path.is_file():
        # Excel saves "Unicode Text" as `.txt`. In a folder, that is more often a note.
        if path.suffix.lower() not in (endings := (*SUFFIXES, ".txt")):
            raise InterleaveError(f"{location}: its name must end in one of {', '.join(endings)}")
        return Location(path.parent.resolve(), [path.parent.resolve() / path.name], path.name)
    if path.is_dir():
        root = path.resolve()
        if not (tables := tables_under(root, SUFFIXES)):
            raise InterleaveError(f"{location} holds no {', '.join(SUFFIXES)} file")
        return Location(root, tables, root.name)
    if location.lower() in (HUB_NAME.lower(), "oogiri-go"):
        root = _downloaded()
        return Location(root, tables_under(root, SUFFIXES), HUB_NAME, from_hub=True)
    raise InterleaveError(f"{location} is not a file, a folder or the Hub name {HUB_NAME}")


def terms(location: Location, table: Path, rows: list[Row], declared: str | None) -> Terms:
    if location.from_hub:
        return Terms(_LICENCE, _CREDIT)
    is_copy = table.name in _FILES and _are_its_rows(rows)
    credit = _CREDIT if is_copy else location.name
    folders = (each for each in table.parents if each.is_relative_to(location.root))
    inherited = inherited_from(folders, declared or (_LICENCE if is_copy else None))
    return Terms(inherited.licence or "unknown", credit)


def _are_its_rows(rows: list[Row]) -> bool:
    """Users copy its layout for their own jokes, so the ids must be its own too."""
    ids = [row.picture for row in rows if row.picture]
    own = sum(bool(_ITS_ID.fullmatch(each)) for each in ids)
    return all(row.task for row in rows) and own > 0.9 * len(ids)


def _downloaded() -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(
            HUB_NAME, repo_type="dataset", allow_patterns=[*_FILES, "images.zip"]
        )
    except OSError as error:
        cause = first_line(error)
        raise InterleaveError(
            f"{HUB_NAME} did not download ({cause}); name a folder that holds its files"
        ) from error
    return Path(folder)
