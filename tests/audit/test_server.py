import json
import shutil
from http.client import HTTPConnection
from urllib.parse import urlencode

import pytest

import interleave
from bench.audit.runs import made_up, write_run
from interleave import InterleaveError
from interleave.audit.desk import desk_name
from interleave.audit.server import Server
from interleave.publishing.rejections import read_rejections
from interleave.vision.pixels import file_hash
from tests.audit.helpers import (
    ACCEPT,
    LEAK,
    batch,
    chain_routes,
    judge,
    outcomes,
    rewritten,
    serving,
)


def entry(chain):
    return {"id": chain.id, "key": chain.text_hash}


def ask(server, path, headers=(), body=None, **query):
    connection = HTTPConnection(*server.server_address)
    address = f"{path}?{urlencode({'reviewer': 'ann', **query})}"
    headers = {"Content-Type": "application/json", **dict(headers)}
    connection.request("POST" if body else "GET", address, body and json.dumps(body), headers)
    with connection.getresponse() as response:
        content = response.read()
    connection.close()
    is_json = response.headers["Content-Type"] == "application/json"
    return response.status, json.loads(content) if is_json else content


@pytest.fixture
def server(run):
    with serving(chain_routes(run)) as started:
        yield started


def test_other_sites_can_neither_read_nor_write(server, run):
    record = {"verdict": "reject", "reason": "leak"}
    body = {"desk": desk_name(run), "key": "a" * 32, "reviewer": "ann", "record": record}
    for headers in (
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example:80"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert ask(server, "/api/state", headers)[0] == 403
        assert ask(server, "/api/save", headers, body)[0] == 403
    assert ask(server, "/api/save", {"Content-Type": "text/plain"}, body)[0] == 400
    assert ask(server, "/api/save", (), body | {"record": {"verdict": "maybe"}})[0] == 400
    assert ask(server, "/api/save", (), body | {"desk": "another run's"})[0] == 409
    assert read_rejections(run).texts == {}
    tunnelled = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    assert ask(server, "/api/save", tunnelled, body)[0] == 200
    assert read_rejections(run).texts == {"a" * 32: "leak"}


def test_a_change_that_two_tabs_both_send_counts_once(server, run):
    def send(revision, before, after):
        change = {"before": before.model_dump(), "record": after.model_dump(), "revision": revision}
        named = {"desk": desk_name(run), "reviewer": "ann", "origin": "tab", **entry(batch(run)[0])}
        return ask(server, "/api/save", (), named | change)[1]["verdict"]

    changes = (1, ACCEPT, LEAK), (2, LEAK, ACCEPT), (3, ACCEPT, LEAK), (2, LEAK, ACCEPT)
    assert [send(*each) for each in changes] == ["reject", "accept", "reject", "reject"]


def test_a_token_is_needed_where_there_is_one(server):
    server.token = "secret"
    assert ask(server, "/")[0] == ask(server, "/", token="guess")[0] == 403
    cookie = {"Cookie": f"a={{b; interleave-{server.server_address[1]}=secret"}
    assert ask(server, "/", token="secret")[0] == ask(server, "/api/state", cookie)[0] == 200


def test_a_port_in_use_is_one_line(server):
    with pytest.raises(InterleaveError, match="choose another with --port"):
        Server({}, *server.server_address)


def test_only_the_pictures_that_the_run_saw_are_served(tmp_path):
    (outcome,) = made_up("openstax", 1)
    first, second = outcome.document.figures
    copy, secret = shutil.copy(first.files[0], tmp_path), tmp_path / "secret.png"
    secret.write_text("a key")
    figures = (
        first.model_copy(update={"files": (copy,), "sha256": (file_hash(tmp_path / copy),)}),
        second.model_copy(update={"files": (str(secret),)}),
        first.model_copy(update={"id": "swapped", "sha256": ("0" * 64,)}),
    )
    document = outcome.document.model_copy(update={"figures": figures})
    run = write_run(tmp_path / "run", [outcome.model_copy(update={"document": document})])
    with serving(chain_routes(run)) as server:
        chain = entry(batch(run)[0])
        assert ask(server, "/api/picture", name=f"figure:{first.id}", **chain)[1][8:12] == b"WEBP"
        for name in f"figure:{second.id}", "figure:swapped", copy, "../secret.png":
            assert ask(server, "/api/picture", name=name, **chain)[0] in (400, 404)
        for path in "/recipe.json", "/../secret.png", "/%2e%2e/secret.png":
            assert ask(server, path)[0] == 404


def test_a_diagram_written_as_text_is_shown_as_it_will_ship(tmp_path):
    (outcome,) = made_up("design", 1)
    sources = "flowchart LR\na --> b", "@startuml\n[a] --> [b]\n@enduml"
    figures = [
        figure.model_copy(update={"files": (), "markup": markup})
        for figure, markup in zip(outcome.document.figures, sources, strict=True)
    ]
    document = outcome.document.model_copy(update={"figures": tuple(figures)})
    run = write_run(tmp_path, [outcome.model_copy(update={"document": document})])
    with serving(chain_routes(run)) as server:
        chain, names = entry(batch(run)[0]), [f"markup:{each.id}" for each in figures]
        assert any(name in ask(server, "/api/item", **chain)[1] for name in names)
        assert [ask(server, "/api/picture", name=name, **chain)[0] for name in names] == [200, 404]


def test_scores_and_other_verdicts_are_not_sent_before_one_has_judged(server, run):
    chain = batch(run)[0]
    judge(run, "bob", [chain], [LEAK])
    score = f"{chain.score:.2f}"
    assert score not in ask(server, "/api/item", **entry(chain))[1]
    assert ask(server, "/api/gates", **entry(chain))[1] is None
    row = ask(server, "/api/browse", search=chain.id)[1]["rows"][0]
    assert row["id"] == chain.id and not {"score", "verdict"} & set(row)
    judge(run, "ann", [chain], [ACCEPT])
    revealed = ask(server, "/api/gates", **entry(chain))[1]
    assert score in revealed and "bob" in revealed


def test_the_corpus_is_filtered(server, run):
    def total(**wanted):
        return ask(server, "/api/browse", **wanted)[1]["total"]

    judge(run, "ann", batch(run), [LEAK, LEAK, ACCEPT])
    judge(run, "bob", batch(run), [ACCEPT])
    assert (total(), total(source="design"), total(search="DESIGN kept-9")) == (43, 10, 1)
    assert total(gate="gain") == total(gate="interleaved/no-image") == 3
    assert (total(search="SYMMETRY knot"), total(search="units"), total(search="%")) == (43, 0, 0)
    report = interleave.review_summary(run) and interleave.report(run)
    counts = dict(ask(server, "/api/facets")[1]["facets"]["status"])
    assert counts == {"accepted": report.accepted, "rejected": report.rejected}
    assert (total(status="rejected"), total(gate="review/leak")) == (report.rejected, 2) == (5, 2)
    kinds = "rejected", "disputed", "accepted", "unjudged"
    assert [total(verdict=kind) for kind in kinds] == [2, 1, 1, 40]
    rows = ask(server, "/api/browse", low=0.6, high=0.8, order="highest")[1]["rows"]
    scores = [row["score"] for row in rows if not row["blind"]]
    assert scores == sorted(scores, reverse=True) and 0.6 <= scores[-1] < scores[0] <= 0.8


def test_a_rerun_under_the_server_never_puts_one_chain_for_another(server, run):
    first, second = batch(run)[:2]
    before = ask(server, "/api/item", **entry(second))
    write_run(run, [rewritten(e, "New.") if e.id == first.id else e for e in outcomes()[::-1]])
    assert ask(server, "/api/item", **entry(second)) == before
    assert ask(server, "/api/item", **entry(first))[0] == 404


def test_a_folder_without_a_run_is_one_line(tmp_path):
    with pytest.raises(InterleaveError, match="holds no finished run"):
        interleave.review(tmp_path)
    with pytest.raises(InterleaveError, match=r"no ballot \.\./vote; it has: none"):
        interleave.review(tmp_path, ballot="../vote")
    assert not list(tmp_path.iterdir())
