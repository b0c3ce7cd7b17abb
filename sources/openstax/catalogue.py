"""From a location to the folders of the repositories that it names."""

from pathlib import Path

from schemas.errors import InterleaveError
from sources import git

REMOTE = "https://github.com/openstax/osbooks-{name}"
INDEX = "META-INF/books.xml"

# The last commit of each repository under CC BY 4.0. Calculus never had one: it is CC BY-NC-SA.
CATALOGUE = {
    "physics": "ff78c7a8150fdda5ed1f786ac59ac25cdd532ef0",
    "university-physics-bundle": "db44eb99e9aa1d918fd8cf182f82ccdece9c7b11",
    "college-physics-bundle": "f98d7a792138a6133fe7267d17e70aa04e9ccbed",
    "college-algebra-bundle": "4922e46ebc04326979e19392ccc2384cb8b9076c",
    "prealgebra-bundle": "77a933c672e9c48c746eb802d588a9a7ddfd6e0d",
    "introductory-statistics-bundle": "50ec91749080bb040b57bb40c34337cacc994cba",
    "contemporary-mathematics": "fa7c1a151783958fd2c114da66831e3d57ce2321",
    "chemistry-bundle": "32c719622fbb7a0ca729cd645c1df4cf4e7d5b3a",
    "calculus-bundle": "HEAD",
}


def locate(location: str) -> tuple[Path, list[Path]]:
    """The location's folder, and the repositories that it is or holds."""
    folder = _folder(location).resolve()
    if (folder / INDEX).exists():
        return folder, [folder]
    repositories = sorted(index.parents[1] for index in folder.glob(f"*/{INDEX}"))
    if not repositories:
        raise InterleaveError(
            f"{git.without_credentials(location)} holds no OpenStax book: "
            f"neither it nor a folder in it has {INDEX}"
        )
    return folder, repositories


def _folder(location: str) -> Path:
    if git.is_url(location):
        return git.checkout(location)
    if (folder := Path(location).expanduser()).is_dir():
        return folder
    for name, revision in CATALOGUE.items():
        if location in (name, name.removesuffix("-bundle")):
            return git.checkout(f"{REMOTE.format(name=name)}#{revision}")
    names = ", ".join(name.removesuffix("-bundle") for name in CATALOGUE)
    raise InterleaveError(
        f"{git.without_credentials(location)!r} is not a folder, a git URL or a catalogue name; "
        f"the catalogue has {names}"
    )
