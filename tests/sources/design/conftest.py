import pytest

import sources
from schemas.document import Document

PNG = b"\x89PNG\r\n\x1a\n"
MIT = "MIT License\n"
SUMMARY = "## Summary\n\nThe cache keeps recent answers, so that the store is asked less often.\n\n"


class Project:
    """A repository in a temporary folder."""

    def __init__(self, folder):
        self.folder = folder
        self.write("LICENSE", MIT)

    def write(self, path, content=PNG):
        file = self.folder / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def design(self, body, path="design/cache.md"):
        return self.write(path, f"# Cache\n\n{SUMMARY}## Design\n\n{body}\n")

    def read(self, location=None, **settings):
        location = str(location or self.folder)
        return list(
            sources.read(sources.SourceSettings(kind="design", location=location, **settings))
        )

    def parse(self, text, suffix=".md"):
        [result] = self.read(self.write(f"design/cache{suffix}", text))
        return result

    def document(self, body):
        [result] = self.read(self.design(body))
        assert isinstance(result, Document), result
        return result

    def body(self, markdown):
        """The kind and text of each block under the Design heading."""
        return [(block.kind, block.text) for block in self.document(markdown).blocks[2:]]


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "shop")
