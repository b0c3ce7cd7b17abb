"""Code that is brought in from the repository, and credentials that are kept out."""

import pytest

from sources.credentials import holds_credentials
from tests.sources.marks import needs_links

# Joined here, so that no scanner takes this file for a leak.
TOKEN = "ghp_" + "a1B2c3" * 6


def brought(document):
    return [block.text for block in document.blocks if block.origin]


@pytest.mark.parametrize(
    ("file", "before", "definition", "after", "name"),
    [
        ("a.py", "class Lru:\n", "    @final\n    def get(self):\n        pass", "", "Lru.get"),
        ("a.go", "package a\n\n", "// Get reads.\nfunc (c *Lru[K]) Get() {}", "", "Lru.Get"),
        ("a.go", "package a\n", "// It is small.\ntype LruCache struct{}", "", "LruCache"),
        ("a.rs", "impl<K> Lru<K> {\n", "    /// Reads.\n    fn get() {}", "}", "Lru::get()"),
        ("a.rs", "use a; // b\n", "#[derive(Debug)]\nstruct LruCache;", "", "LruCache"),
        ("a.rs", "use a::Lru;\n", "pub(crate) type LruKey = u8;", "", "LruKey"),
        ("A.java", "class Lru {\n", "  int get() { return 1; }", "}", "Lru#get"),
        ("a.cc", "int x;\n", "int Lru::get() { return 1; }", "", "Lru::get"),
        ("a.c", "int x;\n", "char *lru_get(void) { return 0; }", "", "lru_get"),
        ("a.ts", "let x;\n", "export interface LruCache { size: number }", "", "LruCache"),
        ("a.js", "let x;\n", "export const lruGet = () => 1;", "", "lruGet"),
    ],
)
def test_a_named_definition_follows_its_paragraph(project, file, before, definition, after, name):
    project.write(f"src/{file}", f"{before}{definition}\n{after}\n".replace("\n", "\r\n"))
    blocks = project.document(f"First `{name}` runs.\n\nThen `{name}` again.").blocks[2:]
    first = before.count("\n") + 1
    last = first + definition.count("\n")
    assert [block.kind for block in blocks] == ["text", "code", "text"]
    assert (blocks[1].text, blocks[1].origin) == (
        definition,
        f"src/{file}:{first}-{last}@uncommitted",
    )


def test_doubtful_names_bring_nothing(project):
    project.write(
        "a.py", "def load_all(): ...\ndef size(): ...\nclass Node: ...\ndef max_age(): ..."
    )
    project.write("b.py", "def load_all(): ...\nclass Options:\n    max_age = 1")
    project.write("tests/c.py", "def only_tested(): ...")
    text = "`load_all`, `size`, `Node`, `max_age`, `other.size`, `only_tested`."
    assert brought(project.document(text)) == []
    assert brought(project.document("`b.load_all` and the `Node` class.")) == [
        "def load_all(): ...",
        "class Node: ...",
    ]


def test_a_plain_word_names_a_type_in_a_file_of_its_own(project):
    project.write("order.py", "class Order: ...")
    project.write("version.py", "class Version: ...\nclass Header:\n    Version = 1")
    assert brought(project.document("`Order` and `Version`.")) == ["class Order: ..."]


@needs_links
def test_links_choose_among_definitions(project):
    project.write("a.py", "def get(): ...\n\ndef put():\n    pass\n")
    project.write("b.py", "def get(): return 2\n")
    (project.folder / "c.py").symlink_to(project.write("../outside.py", "def get(): return 3\n"))
    document = project.document(
        "[get](../b.py), [this](../a.py#L4), [get](../c.py), [get](../../outside.py) and "
        "[that](https://github.com/someone/shop/blob/0123abc/a.py#L1)."
    )
    assert brought(document) == ["def get(): return 2", "def put():\n    pass"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (f"def log_in():\n    return '{TOKEN}'", "credentials"),
        ("def log_in():\n" + "    step()\n" * 60, "over 60 lines"),
        ("# SPDX-License-Identifier: GPL-3.0-only\n\ndef log_in(): ...", "GPL-3.0-only"),
    ],
)
def test_code_that_is_left_out_is_counted(project, source, cause):
    project.write("a.py", source)
    document = project.document("Call `log_in`.\n\nCall `log_in` again.")
    [warning] = document.warnings
    assert cause in warning and brought(document) == []


def test_the_documents_own_credentials_are_left_out(project):
    document = project.document(f"Use {TOKEN}:\n\n```\nexport T={TOKEN}\n```")
    assert TOKEN not in document.model_dump_json()
    assert len(document.warnings) == 2


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('password = "hunter2"', True),
        ('DB_PASSWORD: str = "swordfish"', True),
        ("password: s3cr3tpw", True),
        ('{"api_key": "9f8a7b6c5d4e3f2a"}', True),
        ('AWS_SECRET_ACCESS_KEY = "q7Lk/2mZp9XvB4nR8tYw"', True),
        ('SECRET_KEY = "k3j4h5g6f7d8s9a0"', True),
        ('run --uri="pulsar://mq?token=8f3kd93kfj38dk20&tls=1"', True),
        ("postgres://app:hunter2@db/shop", True),
        ("-----BEGIN RSA PRIVATE " + "KEY-----\nMIIEow", True),
        ("Authorization: Bearer 8f3kd93kfj38dk20dkq1", True),
        ('password = os.environ["PASSWORD"]', False),
        ("password: <your password>", False),
        ("password: Optional[str] = None", False),
        ("secret: tls-certs", False),
        ("token = lexer.next_token", False),
        ("postgres://app:${PASSWORD}@db/shop", False),
    ],
)
def test_credentials(code, expected):
    assert holds_credentials(code) is expected
