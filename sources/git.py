"""Git repositories, cloned once into the user's cache."""

import hashlib
import os
import re
import subprocess
import tempfile
from pathlib import Path
from urllib.parse import unquote

from schemas.errors import InterleaveError

_URL = re.compile(r"(https?|ssh|git|file)://|\w[\w.-]*@\w[\w.-]*:")
_USER = re.compile(r"(?<=://)(?!/)\S*@")
_QUERY = re.compile(r"\?[^\s#'\"]*")
# The same files on every system, and no background job left in a folder that is about to go.
_SETTINGS = "core.autocrlf=false", "core.longpaths=true", "core.fsmonitor=", "maintenance.auto=0"


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def without_credentials(text: str) -> str:
    """Removes the user, password and query from any URL in the text."""
    return _QUERY.sub("", _USER.sub("", text)) if "://" in text else text


def checkout(location: str) -> Path:
    """A folder with the files of `URL` or `URL#REVISION`, fetched on first use."""
    import platformdirs
    from filelock import FileLock

    public = without_credentials(location)
    url, _, revision = location.partition("#")
    if not is_url(url) or not re.fullmatch(r"(\w[\w./-]*)?", revision):
        raise InterleaveError(
            f"{public!r} is not a git URL with an optional #branch, tag or commit"
        )
    cache = platformdirs.user_cache_path("interleave", ensure_exists=True) / "git"
    folder = cache / hashlib.sha256(location.encode()).hexdigest()[:16]
    cache.mkdir(exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            # Only a finished work tree gets the final name. The git folder, where FETCH_HEAD
            # records the URL, is thrown away.
            with tempfile.TemporaryDirectory(dir=cache, prefix="partial-") as scratch:
                Path(scratch, "tree").mkdir()
                _git(scratch, url, "init", "--quiet")
                _git(scratch, url, "fetch", "--quiet", "--depth=1", "--", url, revision or "HEAD")
                _git(scratch, url, "checkout", "--quiet", "FETCH_HEAD")
                commit = _git(scratch, url, "rev-parse", "HEAD")
                folder.with_suffix(".commit").write_text(commit, encoding="ascii")
                Path(scratch, "tree").rename(folder)
    return folder


def checked_out_commit(folder: Path) -> str | None:
    """The commit of a folder that `checkout` returned."""
    record = folder.with_suffix(".commit")
    return record.read_text(encoding="ascii") if record.is_file() else None


def head(repository: Path) -> str | None:
    """The commit that the user's own clone is at."""
    commit = _ask(repository, "rev-parse", "--verify", "HEAD")
    return commit.decode().strip() if commit else None


def origin(repository: Path) -> str | None:
    """The URL that the user's own clone came from."""
    url = _ask(repository, "config", "--local", "--get", "remote.origin.url")
    return without_credentials(url.decode(errors="replace").strip()) if url else None


def is_committed(repository: Path, path: str) -> bool:
    """Compares bytes, because `git status` runs the filters that a clone's settings name."""
    committed = _ask(repository, "cat-file", "blob", f"HEAD:{path}")
    present = (repository / path).read_bytes()
    return committed is not None and committed.splitlines() == present.splitlines()


def _ask(repository: Path, *arguments: str) -> bytes | None:
    command = ["git", f"--git-dir={repository / '.git'}", *arguments]
    try:
        return subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, check=True
        ).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


def _git(scratch: str, url: str, *arguments: str) -> str:
    places = [f"--git-dir={Path(scratch, 'git')}", f"--work-tree={Path(scratch, 'tree')}"]
    settings = [word for each in _SETTINGS for word in ("-c", each)]
    try:
        return subprocess.run(
            ["git", *settings, *places, *arguments],
            env={**os.environ, "GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            check=True,
        ).stdout.strip()
    except FileNotFoundError:
        raise InterleaveError("git is not installed, and a git URL needs it") from None
    except subprocess.CalledProcessError as error:
        cause = without_credentials(error.stderr.strip().partition("\n")[0])
        # Git also quotes parts of a URL without its scheme, as in `user@host: Permission denied`.
        for secret in _USER.findall(url) + _QUERY.findall(url):
            cause = cause.replace(secret, "").replace(unquote(secret), "")
        raise InterleaveError(f"cannot clone {without_credentials(url)}: {cause}") from None
