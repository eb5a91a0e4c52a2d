"""The local engine, from a home that has none yet."""

import shutil
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from probmesh.engine.local import LocalEngine

MESH_SEARCH = Path(sys.executable).with_name("mesh-search")
MESH_INGEST = Path(sys.executable).with_name("mesh-ingest")


@pytest.fixture
def private_home(tmp_path, monkeypatch):
    """Root's engine runs as nobody, who cannot enter this folder."""
    tmp_path.chmod(0o700)
    monkeypatch.setenv("PROBMESH_HOME", str(tmp_path / "a home"))
    yield tmp_path / "a home"
    LocalEngine().stop()
    shutil.rmtree(LocalEngine().folder)


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def test_life_cycle(private_home, tmp_path):
    assert output(MESH_SEARCH, "engine", "status") == "stopped"
    starters = [
        subprocess.Popen([MESH_SEARCH, "engine", "start"], stdout=subprocess.PIPE, text=True)
        for _ in range(3)
    ]
    [url] = {starter.communicate()[0].strip() for starter in starters}
    assert output(MESH_SEARCH, "engine", "status") == f"running at {url}"

    folder = str(LocalEngine().folder)
    [node] = [
        p for p in psutil.process_iter(["cmdline"]) if any(folder in part for part in p.info["cmdline"] or ())
    ]
    listening = [c.laddr.ip for c in node.net_connections() if c.status == psutil.CONN_LISTEN]
    assert [address.removeprefix("::ffff:") for address in listening] == ["127.0.0.1"] * 2
    assert node.uids().effective != 0

    (tmp_path / "one.jsonl").write_text('{"pmid": "1", "title": "x", "terms": {"D001249": 0.5}}')
    output(MESH_INGEST, tmp_path / "one.jsonl")
    node.kill()
    # A search starts the engine again, and finds what was loaded before the crash.
    assert output(MESH_SEARCH, "query", "Asthma/", "--format", "pmids") == "1"
    output(MESH_SEARCH, "engine", "stop")
    assert output(MESH_SEARCH, "engine", "status") == "stopped"
