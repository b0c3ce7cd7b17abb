"""Files to start from: recipes, and the samples."""

from importlib.util import find_spec
from pathlib import Path

from schemas.errors import InterleaveError
from schemas.files import user_path, write_lines


def init(path: str | Path = "recipe.toml", *, openstax: bool = True) -> list[Path]:
    """Writes the full job's recipe, and beside it the first step's. It never overwrites a file."""
    from interleave.recipes import starter

    full = user_path(path)
    if full.suffix.lower() != ".toml":
        full /= "recipe.toml"
    texts = {
        full.with_stem(f"{full.stem}-first"): starter.first_step(openstax),
        full: starter.full_job(openstax),
    }
    if taken := [each for each in texts if each.exists()]:
        raise InterleaveError(f"{taken[-1]} already exists")
    for each, text in texts.items():
        write_lines(each, [text])
    return list(texts)


def samples(folder: str | Path = "samples") -> Path:
    """Copies out a small source of each kind, with recipes. It never overwrites a file."""
    spec = find_spec("interleave_samples")
    assert spec and spec.submodule_search_locations, "the wheel carries them"
    root = Path(spec.submodule_search_locations[0])
    files = (each for each in root.rglob("*") if each.is_file() and each.suffix != ".pyc")
    copies = {user_path(folder) / each.relative_to(root): each.read_bytes() for each in files}
    for copy, content in copies.items():
        if copy.exists() and copy.read_bytes() != content:
            raise InterleaveError(f"{copy} exists and is not the sample: choose another folder")
    for copy, content in copies.items():
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(content)
    return user_path(folder)
