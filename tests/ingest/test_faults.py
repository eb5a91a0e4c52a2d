"""Things are killed in mid-run, on a cluster of two real nodes. The index must end as after a clean run."""

import json
import os
import random
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.engine.local import LocalEngine
from tests.support.indices import ScratchIndex
from tests.support.records import indexed
from tests.support.servers import MESH_INGEST, Triton, free_port, wait_until

WORDS = ["asthma", "sepsis", "children", "mice", "trial", "aspirin", "stroke", "surgery"]


def line(number):
    """The last thousand revise the first, and one in ten needs the model."""
    title = " ".join(random.Random(number).sample(WORDS, 3))
    record = indexed(number % 3000 + 1, title=title) if number % 10 else {"pmid": number + 1, "title": title}
    return json.dumps(record) + "\n"


LINES = list(map(line, range(4000)))


class Node:
    def __init__(self, home, name, transport_port, seed_port, roles):
        self.url = f"http://127.0.0.1:{(port := free_port())}"
        settings = {
            **{"node.name": name, "node.roles": roles, "http.port": port, "transport.port": transport_port},
            **{"discovery.type": "zen", "discovery.seed_hosts": f"127.0.0.1:{seed_port}"},
            "cluster.initial_cluster_manager_nodes": "first",
            # So that the engine also pushes back.
            **{"thread_pool.write.size": 1, "thread_pool.write.queue_size": 2},
        }
        self.engine = LocalEngine(home / name, settings=settings)

    def kill(self):
        os.kill(json.loads((self.engine.home / "engine.json").read_text())["pid"], signal.SIGKILL)
        self.engine.stop()


def start(nodes):
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda node: node.engine.start(), nodes))


@pytest.fixture(scope="module")
def nodes(home):
    seed = free_port()
    nodes = [
        Node(home, "first", seed, seed, ["cluster_manager", "data"]),
        Node(home, "second", free_port(), seed, ["data"]),
    ]
    with pytest.MonkeyPatch.context() as patch:
        # Nodes that live for a minute start sooner without the optimising compiler.
        patch.setenv("OPENSEARCH_JAVA_OPTS", "-XX:TieredStopAtLevel=1 -Xmx512m")
        try:
            start(nodes)
            yield nodes
        finally:
            for node in nodes:
                node.engine.stop()


@pytest.fixture(scope="module")
def client(nodes):
    return Connection(Address(url=nodes[0].url)).client


@pytest.fixture(scope="module")
def clean(nodes, tmp_path_factory):
    index = ScratchIndex(nodes[0].url, "clean", tmp_path_factory.mktemp("clean"))
    index.ingest(index.file("".join(LINES)), "--workers", 1)
    documents = index.documents()
    assert len(documents) == 3100
    return documents


@pytest.fixture
def index(nodes, client, clean, request, tmp_path):
    """With two shards, each on both nodes."""
    index = ScratchIndex(f"{nodes[1].url},{nodes[0].url}", request.node.name, tmp_path)
    index.load([json.loads(LINES[1])], "--shards", 2)
    client.cluster.health(index=index.name, wait_for_status="green", timeout="120s")
    return index


def launch(index, *arguments):
    command = list(map(str, [MESH_INGEST, *arguments, *index.options, "--workers", 2]))
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True, start_new_session=True
    )


def load_through(fault, recovery, index, client, *options):
    """The run cannot end before the fault, since it gets its last lines only then. Returns its messages."""
    with launch(index, "-", *options) as run:
        run.stdin.write("".join(LINES[:2500]))
        run.stdin.flush()
        wait_until(lambda: client.exists(index=index.name, id="300"))
        fault()
        recovering = threading.Thread(target=recovery)
        recovering.start()
        errors = run.communicate("".join(LINES[2500:]))[1]
        recovering.join()
    assert run.returncode == 0, errors
    return errors


def test_a_killed_run_resumes(index, client, clean, tmp_path):
    first, gate = index.file("".join(LINES[:3000])), tmp_path / "gate"
    os.mkfifo(gate)
    with launch(index, first, gate) as run, gate.open("w") as pipe:
        # More lines come slowly, until the run has noted how far it is.
        def has_noted():
            pipe.write("".join(LINES[2900:3000]))
            pipe.flush()
            return client.options(ignore_status=(404, 503)).count(index=f"{index.name}.progress").get("count")

        wait_until(has_noted)
        os.killpg(run.pid, signal.SIGKILL)
    with launch(index, first, gate) as run:
        gate.write_text("".join(LINES[3000:]))
        errors = run.communicate()[1]
    assert run.returncode == 0, errors
    assert "an earlier run" in errors
    assert "Read 4,000" not in errors
    assert index.documents() == clean


def test_triton_restarts(index, client, clean, tmp_path):
    with Triton(tmp_path) as triton:
        model = f"triton://127.0.0.1:{triton.port}/builtin"
        assert "Trying again" in load_through(triton.kill, triton.start, index, client, "--model", model)
    assert index.documents() == clean


def test_the_engine_restarts(index, client, clean, nodes):
    errors = load_through(lambda: [node.kill() for node in nodes], lambda: start(nodes), index, client)
    assert "Trying again" in errors
    assert index.documents() == clean


def test_one_of_two_nodes_is_killed(index, client, clean, nodes):
    load_through(nodes[1].kill, lambda: None, index, client)
    assert client.cluster.health()["number_of_nodes"] == 1
    assert index.documents() == clean
