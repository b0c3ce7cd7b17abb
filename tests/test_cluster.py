"""A real Ray cluster of two nodes on this machine, and a run with no model, which scores there."""

import json
import socket
import sqlite3
import threading
import time
from contextlib import closing, suppress

import pytest

import interleave
from bench.common import SAMPLES
from bench.load.library import write_library
from bench.load.runs import shards
from interleave import InterleaveError, Recipe
from interleave.drawing import draw
from interleave.workers import open_workers
from interleave.workers.settings import WorkerSettings

ray = pytest.importorskip("ray")


@pytest.fixture
def cluster(monkeypatch):
    from ray.cluster_utils import Cluster

    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    # Otherwise Ray turns a loopback address into the machine's own.
    monkeypatch.setenv(ray._private.ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR, "0")
    monkeypatch.setattr("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False)
    small = {"num_cpus": 1, "object_store_memory": 80 << 20, "node_ip_address": "127.0.0.1"}
    quick = {"health_check_period_ms": 1000, "health_check_initial_delay_ms": 1000}
    head = small | {"include_dashboard": False, "_system_config": quick}
    started = Cluster(initialize_head=True, head_node_args=head)
    try:
        yield started, started.add_node(**small)
    finally:
        ray.shutdown()
        started.shutdown()


def test_losing_a_machine_halfway_changes_no_byte(cluster, tmp_path):
    cluster, second = cluster
    library, scorers = write_library(SAMPLES, tmp_path / "library", 8), []

    def kill_when_halfway():
        while scored(tmp_path / "ray") < 2:
            time.sleep(0.05)
        scorers.extend(ray._private.state.actors().values())
        cluster.remove_node(second, allow_graceful=False)

    sources = [{"kind": "openstax", "location": str(library)}]
    local = {"sources": sources, "gates": {"min_gain": 0.001}}
    interleave.run(Recipe.model_validate(local), tmp_path / "local")
    (killer := threading.Thread(target=kill_when_halfway, daemon=True)).start()
    on_ray = Recipe.model_validate(local | {"workers": {"ray": cluster.address}})
    report = interleave.run(on_ray, tmp_path / "ray")
    killer.join()
    assert second.node_id in {each["Address"]["NodeID"] for each in scorers}
    assert report.accepted and not report.failed
    assert shards(tmp_path / "ray") == shards(tmp_path / "local")

    spec = {"kind": "graph", "source": "digraph { queue -> worker }", "extends": False}
    job = draw, json.dumps(spec | {"highlight": []}), "The queue feeds a worker."
    assert open_workers(on_ray.workers).run(60, *job) == draw(*job[1:])


def test_a_cluster_that_is_not_there_is_named_at_once():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(InterleaveError, match="cannot reach Ray at 127"):
            open_workers(WorkerSettings(ray=f"127.0.0.1:{unused.getsockname()[1]}"))


def scored(folder):
    address = f"file:{folder}/judged.sqlite?mode=ro"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(address, uri=True)) as cache:
        return cache.execute("SELECT count(*) FROM judged WHERE outcome LIKE '%gain%'").fetchone()[
            0
        ]
    return 0
