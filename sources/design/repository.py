"""The files of one repository. Nothing outside its folder is ever opened."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from urllib.parse import quote, unquote
from uuid import UUID, uuid4

from sources import git
from sources.licences import Inherited, inherited_from
from sources.paths import existing, files_under, inside
from sources.pieces import revived
from sources.texts import Refusal, read_text

# The longest real document is 120 kB.
MAX_BYTES = 2**20
_FOREIGN = re.compile(r"\..*|node_modules|vendor|third[_-]?party|site-packages|_build|venv")
_SITE = re.compile(
    r"conf\.py|(docusaurus|astro)\.config\.\w+|(mkdocs|hugo|_config|book)\.(ya?ml|toml)"
)
_HOSTED = re.compile(
    r"https?://(?:raw\.githubusercontent\.com/[^/]+/(?P<raw>[^/]+)"
    r"|[^/]+/[^/]+/(?P<name>[^/]+)(?:/-)?/(?:blob|raw|tree))"
    r"/(?:refs/heads/)?(?P<revision>[^/]+)/(?P<path>.+)"
)


@dataclass(frozen=True)
class Address:
    """Where a link leads, if that is within the repository."""

    path: str
    revision: str | None = None


@dataclass(eq=False)
class Repository:
    root: Path
    name: str
    url: str | None = None
    """Without credentials, for a repository that was fetched."""
    _terms: dict[Path, Inherited] = field(default_factory=dict)
    _token: UUID = field(default_factory=uuid4)

    def __reduce__(self) -> tuple[object, ...]:
        return revived, (self._token, Repository, self.root, self.name, self.url)

    @cached_property
    def commit(self) -> str | None:
        return git.checked_out_commit(self.root) if self.url else git.head(self.root)

    @cached_property
    def _sites(self) -> list[Path]:
        """The folders that hold a site generator's settings."""
        return [each.parent for each in own_files(self.root) if _SITE.fullmatch(each.name)]

    def version(self, path: str) -> str:
        """The commit, unless the file differs from it."""
        if self.commit and (self.url or git.is_committed(self.root, path)):
            return self.commit
        return "uncommitted"

    def public_url(self, path: str) -> str | None:
        if not (self.url and self.commit and re.match(r"https://git(hub|lab)\.com/", self.url)):
            return None
        return f"{self.url.removesuffix('.git')}/blob/{self.commit}/{quote(path)}"

    def relative(self, file: Path) -> str:
        return file.relative_to(self.root).as_posix()

    def text(self, file: Path) -> str:
        real = inside(self.root, file)
        if real is None:
            raise Refusal("it links out of the repository, so it is not read")
        if not _is_file(real):
            raise Refusal("it is missing, or is not a plain file")
        return read_text(real, MAX_BYTES)

    def terms(self, folder: Path, declared: str | None) -> Inherited:
        """An Apache licence file names no owner, so the repository's name stands for one."""
        if folder not in self._terms:
            folders = (each for each in (folder, *folder.parents) if each.is_relative_to(self.root))
            licence, holders = inherited_from(folders, declared)
            if holders is not None:
                holders |= set(re.findall(r"[^\W_]+", self.name.casefold()))
            self._terms[folder] = Inherited(licence, holders)
        return self._terms[folder]

    def address(self, target: str) -> Address | None:
        """None for a URL, unless it leads back into this repository on its host."""
        bare = re.split(r"[?#]", target, maxsplit=1)[0]
        if hosted := _HOSTED.fullmatch(bare):
            # The folder may be `repo`, `owner+repo`, or `repo-main` out of an archive.
            name = re.escape(hosted["raw"] or hosted["name"])
            if re.fullmatch(rf"(.*[/+])?{name}(-main|-master)?", self.name, re.I):
                return Address("/" + unquote(hosted["path"]), hosted["revision"])
        path = unquote(bare).replace("\\", "/")
        return None if re.match(r"//|[A-Za-z][\w+.-]*:", path) else Address(path)

    def find(self, path: str, document: Path) -> Path:
        """The file that a document names. Sites serve `/x` from a folder such as `static`."""
        above = [each for each in document.parents if each.is_relative_to(self.root)]
        if path.startswith(("/", "@site/", "~/", "@/")):
            bare = path.partition("/")[2].lstrip("/")
            served = ("", "static", "public", "assets", "src", "docs")
            sites = sorted(self._sites, key=lambda site: -len(os.path.commonpath([site, document])))
            # The document's own site comes first, and one that lies beside it last.
            folders = [*(each for each in sites if each in above), *above[::-1], *sites]
            candidates = [folder / each / bare for folder in folders for each in served]
        else:
            # A site also serves `page.md` as the folder `page/`.
            candidates = [document.parent / path, document.with_suffix("") / path, self.root / path]
        # An exact name anywhere comes before one whose case is wrong.
        for follow, each in product((inside, existing), candidates):
            if (real := follow(self.root, each)) and _is_file(real):
                return real
        if inside(self.root, candidates[0]) is None:
            raise Refusal("its path leaves the repository")
        raise Refusal("its file is missing")


def own_files(folder: Path) -> Iterator[Path]:
    """Without hidden folders and other projects' code."""
    return files_under(folder, _FOREIGN.fullmatch)


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  Path's raises on a long name.
