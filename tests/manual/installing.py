"""Installs Interleave apart from its checkout. The libraries are borrowed, to save minutes."""

import shutil
import subprocess
import sysconfig
import venv
from pathlib import Path

from tests.manual.pages import ROOT


def repository(folder):
    """A git repository of the files in the checkout, committed or not."""
    listed = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listed, cwd=ROOT, encoding="utf-8").split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = "-c", "user.name=Test", "-c", "user.email=test@example.org"
    for command in ["init"], ["add", "--all"], [*author, "commit", "--message", "All"]:
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)
    return folder


def environment(folder, without=()):
    """Gives its folder of programs, and that of its packages."""
    venv.create(folder, symlinks=True)
    programs, packages = (
        Path(sysconfig.get_path(name, "venv", {"base": folder})) for name in ("scripts", "purelib")
    )
    for library in Path(sysconfig.get_path("purelib")).iterdir():
        if "interleave" not in library.name and not library.name.startswith(tuple(without)):
            (packages / library.name).symlink_to(library)
    return programs, packages


def pip(programs, command, *arguments):
    offline = "--quiet", "--no-deps", "--no-build-isolation", "--no-index"
    subprocess.run([programs / "python", "-m", "pip", command, *offline, *arguments], check=True)
