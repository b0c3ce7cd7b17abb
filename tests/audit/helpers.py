import json
import time
from contextlib import contextmanager
from threading import Thread

from bench.audit.runs import made_up
from interleave.audit.audited import AuditedRun
from interleave.audit.desk import ChainDesk
from interleave.audit.keeper import ShardKeeper
from interleave.audit.server import Server
from interleave.storage.reviews import Change, Review, read_reviews, save_reviews

ACCEPT = Review(verdict="accept")
LEAK = Review(verdict="reject", reason="leak")


def outcomes():
    rejected = made_up("openstax", 3, "interleaved/no-image")
    return [*made_up("openstax", 30), *made_up("design", 10), *rejected]


def rewritten(outcome, text):
    """With other words in its last step."""
    *steps, last = outcome.chain.steps
    chain = outcome.chain.with_steps([*steps, last.model_copy(update={"text": text})])
    return outcome.model_copy(update={"chain": chain})


def batch(folder):
    return AuditedRun(folder).batch.chains


def judge(folder, reviewer, chains, reviews):
    """Without the documents' ids, as release 0.1.0 saved reviews."""
    panels = read_reviews(folder)
    changes = [
        Change(e.text_hash, reviewer, review, panels.get(e.text_hash, {}).get(reviewer))
        for e, review in zip(chains, reviews, strict=False)
    ]
    save_reviews(folder, changes)


def reviews_by(folder, reviewer):
    """In the batch's order."""
    panels = read_reviews(folder)
    return [panels.get(chain.text_hash, {}).get(reviewer) for chain in batch(folder)]


def in_shards(folder):
    files = (folder / "shards").rglob("*.jsonl")
    return {json.loads(line)["id"] for file in files for line in file.read_bytes().splitlines()}


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def chain_routes(folder):
    return ChainDesk(AuditedRun(folder), "ann", "batch", ShardKeeper(folder)).routes


@contextmanager
def serving(routes):
    with Server(routes, "127.0.0.1", 0) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
