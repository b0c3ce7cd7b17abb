"""Where the tables are, and on what terms."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from schemas.errors import InterleaveError, first_line
from schemas.licence import licence_class
from sources.licences import inherited_from, licence_files, licence_of_text, strictest
from sources.paths import inside
from sources.table.files import READERS
from sources.tables import tables_under
from sources.texts import Refusal, read_text

CARD = "README.md"
# Excel saves "Unicode Text" as `.txt`. In a folder, that is more often a note.
_IN_FOLDERS = tuple(suffix for suffix in READERS if suffix != ".txt")
_NO_TABLES = "dataset_info.json", "dataset_infos.json", "state.json", "logic_form.json"
_HUB = re.compile(
    r"(?P<scheme>hf://datasets/|https://huggingface\.co/datasets/)?"
    r"(?P<name>\w[\w.-]*/\w[\w.-]*)(?:@(?P<revision>[\w.-]+))?(?:/(?P<within>.*))?"
)
_FRONT_MATTER = re.compile(r"---\n(.*?)\n---", re.DOTALL)


class Location(NamedTuple):
    root: Path
    tables: list[Path]
    name: str
    url: str = ""
    """Of the root, where it is public."""
    fetch: Callable[[Path], None] = lambda path: None
    """Downloads a file under the root, if the data set has it."""


def locate(location: str) -> Location:
    path = Path(location).expanduser()
    if path.is_file():
        if path.suffix.lower() not in READERS:
            raise InterleaveError(f"{location}: its name must end in one of {', '.join(READERS)}")
        return Location(root := path.absolute().parent.resolve(), [root / path.name], path.name)
    if path.is_dir():
        tables = tables_under(root := path.resolve(), _IN_FOLDERS)
        found = Location(root, [each for each in tables if each.name not in _NO_TABLES], root.name)
    elif (hub := _HUB.fullmatch(location)) and (
        hub["scheme"] or not (path.suffix.lower() in READERS or Path(path.parts[0]).exists())
    ):
        found = _on_hub(hub["name"], hub["revision"], (hub["within"] or "").strip("/"))
    else:
        raise InterleaveError(f"{location} is not a file, a folder or a Hugging Face data set")
    if not found.tables:
        raise InterleaveError(f"{location} holds no {', '.join(_IN_FOLDERS)} file")
    return found


def _on_hub(name: str, revision: str | None, within: str) -> Location:
    """A file comes down when its turn comes, so a quota that fills early spares the rest."""
    import platformdirs
    from httpx2 import HTTPError
    from huggingface_hub import dataset_info, hf_hub_download

    try:
        about = dataset_info(name, revision=revision)
    except (OSError, ValueError, HTTPError) as error:
        raise InterleaveError(
            f"{name} is no file or folder, and the Hub gave no such data set ({first_line(error)})"
        ) from None
    root = platformdirs.user_cache_path("interleave").resolve() / "tables" / str(about.sha)
    names = (each.rfilename for each in about.siblings or ())
    files = {real: each for each in names if (real := inside(root, Path(each)))}

    def fetch(path: Path) -> None:
        if path in files and not path.exists():
            try:
                hf_hub_download(
                    name, files[path], repo_type="dataset", revision=about.sha, local_dir=root
                )
            except (OSError, HTTPError) as error:
                cause = f"{files[path]} of {name} did not download ({first_line(error)})"
                raise InterleaveError(cause) from None

    for path in files:
        if path.name == CARD or path.name.upper().startswith(("LICEN", "COPYING")):
            fetch(path)
    tables = [
        path
        for path in sorted(files)
        if path.suffix.lower() in _IN_FOLDERS
        and path.name not in _NO_TABLES
        and path.is_relative_to(root / within)
    ]
    url = f"https://huggingface.co/datasets/{name}/blob/{about.sha}/"
    return Location(root, tables, name, url, fetch)


def stated_licence(location: Location, table: Path, declared: str | None) -> str | None:
    """That of the nearest folder with a licence file or a data set's card, or else the user's."""
    folders, on_card = list[Path](), list[str]()
    for folder in (each for each in table.parents if each.is_relative_to(location.root)):
        folders.append(folder)
        if (on_card := _of_card(folder / CARD)) or licence_files(folder):
            break
    inherited = inherited_from(folders, strictest(on_card) if on_card else declared).licence
    return inherited and strictest([*on_card, inherited])


@lru_cache(256)
def spdx(name: str) -> str:
    """From an id in any case, a name or an address."""
    if found := licence_of_text(name) or licence_of_text(f"{name} license"):
        return found if _is_one(name) else "unknown"
    return "unknown" if licence_class(name) == "restricted" else "-".join(name.upper().split())


def _is_one(name: str) -> bool:
    """`MIT AND GPL-3.0` must not pass for its first half."""
    return not re.search(r"(?i) (?:and|with|except) |;", name)


def _of_card(card: Path) -> list[str]:
    import yaml

    with suppress(Refusal, yaml.YAMLError):
        front = _FRONT_MATTER.match(read_text(card, 8 << 20))
        match front and yaml.safe_load(front[1]):
            case {"license": str(name)}:
                return [spdx(name)]
            case {"license": list(names)}:
                return [spdx(str(name)) for name in names]
    return []
