"""A model reads a work's own terms, in a run against a scripted one."""

import json

import pytest

import interleave
import sources
from interleave.estimating.guesses import Guesser
from interleave.writing.passages import passages
from tests.roles import text_of
from tests.sources.arxiv.papers import write
from tests.writing.made import IN_WORDS, run

OURS = "For the *committee’s* eyes alone."
BORROWED = "The icons have a licence of their own."
COMMONS = "What follows is offered as CC BY-NC 4.0, unlike the code."
SETTINGS = {"writer": {"passage_characters": 4000, "words_share": 1}}


def design(folder, opening="", middle=""):
    """Of two passages."""
    first, second = (
        "".join(f"The {name} {n} keeps {n * 7} answers for {n * 3} s.\n\n" for n in range(80))
        for name in ("cache", "store")
    )
    text = f"# Cache\n\n{opening}\n\n## Cache\n\n{first}{middle}\n\n## Store\n\n{second}"
    write(folder / "in", {"LICENSE": "MIT License", "cache.md": text})
    [document] = sources.read(sources.parse_source(f"design:{folder / 'in'}"))
    return document


@pytest.fixture
def go(tmp_path, monkeypatch):
    def going(document, terms, settings=None, **roles):
        roles = {"terms": terms, "write": "[SKIP] It is dull."} | roles
        return run(tmp_path / "run", monkeypatch, [document], SETTINGS | (settings or {}), **roles)

    return going


def test_stricter_terms_stop_every_passage_for_one_request(go, tmp_path):
    document = design(tmp_path, OURS)
    _, made, asked = go(document, '[TERMS] "For the committee\'s eyes alone."')
    assert (len(asked["terms"]), len(asked["write"]), len(made)) == (1, 0, 2)
    assert text_of(asked["terms"][0]).endswith("than MIT?")
    for each in made:
        assert each.cause == "licence/restricted" and "eyes alone" in each.reason
    assert [bool(each.prompt_tokens) for each in made] == [True, False]
    _, again, asked = go(document, "[NONE]")
    assert again == made and not asked


@pytest.mark.parametrize(
    ("middle", "reply", "licence"),
    [
        (f"Licence note. {COMMONS}", f"[LICENCE] {COMMONS}", "CC-BY-NC-4.0"),
        (f"Licence note. {COMMONS}", f"[TERMS] {COMMONS}", "unknown"),
        (f"Licence note. {COMMONS}", f"[NONE]\n[LICENSE] {COMMONS}", "CC-BY-NC-4.0"),
        ("Use the ISC licence.", "[LICENCE] Use the ISC licence.", "unknown"),
    ],
)
def test_a_chain_has_the_stricter_licence(go, tmp_path, middle, reply, licence):
    admitted = {"screen": {"licences": ["open", "non-commercial", "restricted"]}}
    report, _, _ = go(design(tmp_path, middle=middle), reply, admitted, write=IN_WORDS)
    [shard] = (tmp_path / "run/shards").rglob("*.jsonl")
    row = json.loads(shard.read_text("utf-8"))
    assert shard.parent.name != "open" and row["licence"] == licence
    assert row["attribution"].endswith(f"Licence: {licence}.")
    assert f"its licence is {licence}, as it says" in report.warnings[0].reason


@pytest.mark.parametrize(
    "reply",
    [
        *("It looks free.", "", "[TERMS]", f"[NONE] for the code, but [TERMS] {OURS}"),
        ["[TERMS] Nobody may read it.", "[NONE]", "[NONE]"],
        [f"Answer: [TERMS] {OURS}", "[NONE]", "[NONE]"],
    ],
)
def test_a_reply_that_cannot_be_read_lets_nothing_through(go, tmp_path, reply):
    _, made, asked = go(design(tmp_path, OURS), reply)
    assert [each.status for each in made] == ["failed"] * 2 and not asked["write"]


def test_a_doubt_holds_until_a_model_has_read_it(go, tmp_path):
    document = design(tmp_path, BORROWED)
    assert document.licence == "unknown" and BORROWED in document.licence_warning
    report = interleave.run(f"design:{tmp_path / 'in'}", tmp_path / "plain")
    assert [each.cause for each in report.causes] == ["licence/restricted"]
    _, (made, _), _ = go(document, "[NONE]")
    assert made.cause == "writer/skip" and made.document.attribution.endswith("Licence: MIT.")
    assert (made.document.licence, made.document.warnings, made.document.terms) == ("MIT", (), None)


@pytest.mark.parametrize("notice", ["All rights reserved.", "License: Ours", "© 2024 Acme"])
def test_no_reply_loosens_what_code_has_read(go, tmp_path, notice):
    _, made, asked = go(design(tmp_path, notice), "[NONE]")
    assert {each.cause for each in made} == {"licence/restricted"} and not asked


def test_what_triage_leaves_out_is_not_read(go, tmp_path):
    _, _, asked = go(design(tmp_path), "[NONE]", triage="1 skip\n2 skip")
    assert list(asked) == ["triage"]


def test_a_rerun_charges_a_work_once(go, tmp_path):
    document = design(tmp_path)
    _, made, _ = go(document, "[NONE]", write=IN_WORDS)
    assert [each.cause for each in made] == ["", "duplicate/exact"]  # Only the first can be reused.
    assert go(document, "[NONE]")[1] == made


def test_a_short_paragraph_is_read_wherever_it_stands(tmp_path):
    assert "eyes alone" in design(tmp_path, middle=OURS).terms.excerpt


def test_the_excerpt_holds_no_credential_and_no_long_plain_paragraph(tmp_path):
    token = f"ghp_{'aB3d' * 9}"
    middle = f"{BORROWED} {'x' * 280} {token}\n\n{'Plain words. ' * 30}\n\nUse {token}."
    excerpt = design(tmp_path, f"```\n{OURS}\napi_key = '{token[4:]}'\n```", middle).terms.excerpt
    assert "eyes alone" in excerpt and BORROWED in excerpt
    assert "aB3d" not in excerpt and "Plain words" not in excerpt


def test_an_estimate_counts_one_request_for_a_work(tmp_path):
    document = design(tmp_path)
    given = [{"kind": "design", "location": str(tmp_path)}]
    recipe = interleave.Recipe(sources=given, model={"name": "any"}, writer={"triage": False})

    def requests(whole):
        return sum(each.requests for each in map(Guesser(recipe).guess, passages(whole, 4000)))

    assert requests(document) - requests(document.without_terms()) == pytest.approx(1)
