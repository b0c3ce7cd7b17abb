"""Credentials in prose go, and prose about credentials stays."""

import pytest

import sources
from tests.sources.arxiv.papers import paper, texts, write

KEY = "9f8a7b6c5d4e3f2a"


def read_design(folder, text):
    write(folder, {"cache.md": f"# Cache\n\nIt keeps answers.\n\n{text}\n"})
    [document] = sources.read(sources.parse_source(f"design:{folder}"))
    return document


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("Log in with password: {}.", "hunter2"),
        ("Use password: {}, then wait.", "S3cr3t!pw"),
        ("The staging password is {} for now.", "Tr0ub4dor&3"),
        ("**Password:** `{}`", "swordfish"),
        ('The password is "{}".', "swordfish"),
        ("Use user: ada, password: {}", "swordfish"),
        ("Connect with password={} today.", "swordfish"),
        ("Call /v1?api_key={}&page=2 daily.", KEY),
        ("The API key: {}.", KEY),
        ("Set client_secret = {} there.", KEY),
        ("Send Authorization: Bearer {} with it.", "abc123XYZ"),
        ("Send authorization: bearer {}.", "qwertyuiopasdfghjklz"),
        ("Send Authorization: Basic {}", "YWRhOnB3"),
        ("| Name | Value |\n|---|---|\n| password | {} |", "hunter2"),
        ("## Use token={}\n\nIt works.", KEY),
        ("- Run it with --password {}", "hunter2"),
        ("Send X-API-Key: {}", "abcdefghijklmnopqrst"),
        ("Add api_key={} to it.", "abcdefgh"),
        ("Use password: {}.", "correct-horse-battery"),
        ("Send Cookie: session={}", KEY),
        ("Run curl -u ada:{} first.", "hunter2"),
        ("数据库密码：{}，请保管。", "hunter2"),
    ],
)
def test_a_credential_is_left_out(tmp_path, text, secret):
    document = read_design(tmp_path, text.format(secret))
    assert secret not in document.model_dump_json()
    assert any("[credential]" in block.text for block in document.blocks)
    assert document.warnings == ("Credentials are left out of 1 of its paragraphs.",)


@pytest.mark.parametrize(
    "text",
    [
        "The password is hashed, and the token is base64-encoded.",
        "Password: required. Token: optional.",
        "The user enters a password: the server then checks it.",
        "Password: 8-64 characters, hashed. The secret is 256-bit.",
        "The password is SHA-256 hashed, and the secret is well-known.",
        "Send Authorization: Bearer TOKEN, or Authorization: Bearer tokens of any kind.",
        "Set api_key=YOUR_KEY, or password=$DB_PASSWORD.",
        "The secret: kube-system/tls-certs holds it, and token=lexer.next reads on.",
        "The type of the Secret is set to `helm.sh/release.v1`.",
        "Basic authentication needs a password.",
    ],
)
def test_prose_about_credentials_stays(tmp_path, text):
    assert read_design(tmp_path, text).blocks[-1].text == text.replace("$", r"\$")


def test_a_paper_loses_its_credentials_too(tmp_path):
    document = paper(tmp_path, rf"We set api\_key={KEY} and $token = x_1$.")
    assert texts(document) == ["We set api_key=[credential] and $token = x_1$."]
