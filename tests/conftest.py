"""The engine tests run on a real OpenSearch node, or on the cluster that PROBMESH_TEST_URL names."""

import os
import shutil
import tempfile
import uuid
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from probmesh.engine.address import Address
from probmesh.engine.connection import Connection
from probmesh.engine.local import OPENSEARCH_VERSION, LocalEngine
from probmesh.vocabulary import packaged_vocabulary
from tests.support.indices import ScratchIndex

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def home():
    """A home of the tests' own, which the engine's user can enter, and none of the developer's settings."""
    folder = Path(tempfile.mkdtemp(prefix="probmesh-tests-"))
    folder.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("PROBMESH_") and not name.startswith("PROBMESH_TEST_"):
                patch.delenv(name)
        patch.setenv("PROBMESH_HOME", str(folder))
        patch.setenv("PROBMESH_PATIENCE", "240")
        yield folder
    LocalEngine(folder).stop()
    shutil.rmtree(folder)


@pytest.fixture(autouse=True)
def working_folder(tmp_path_factory, monkeypatch):
    """Rejects files go here."""
    monkeypatch.chdir(folder := tmp_path_factory.mktemp("working"))
    return folder


def pytest_collection_modifyitems(items):
    for item in items:
        if "url" in item.fixturenames:
            item.add_marker("engine")


@pytest.fixture(scope="session")
def url(home):
    version = os.environ.get("PROBMESH_TEST_OPENSEARCH", OPENSEARCH_VERSION)
    return os.environ.get("PROBMESH_TEST_URL") or LocalEngine(home, version).start()


@pytest.fixture(scope="session")
def connection(url):
    return Connection(Address(url=url))


@pytest.fixture(scope="session")
def new_index(url, connection, tmp_path_factory):
    made = []

    def make():
        made.append(ScratchIndex(url, f"test-{uuid.uuid4().hex[:12]}", tmp_path_factory.mktemp("index")))
        return made[-1]

    yield make
    for index in made:
        parts = ",".join(f"{index.name}.{part}" for part in (1, 2, 3, "vocabulary", "progress", "answers"))
        connection.client.indices.delete(index=parts, ignore_unavailable=True)


@pytest.fixture
def own_index(url, connection, tmp_path):
    """Makes an index as a user would, from its fields and its documents by identifier."""
    client, names = connection.client, []

    def make(properties, documents, settings=None, **mappings):
        names.append(name := f"own-{uuid.uuid4().hex[:12]}")
        client.indices.create(index=name, settings=settings, mappings={"properties": properties, **mappings})
        for identifier, document in documents.items():
            client.index(index=name, id=identifier, document=document)
        client.indices.refresh(index=name)
        return ScratchIndex(url, name, tmp_path)

    yield make
    for name in names:
        client.indices.delete(
            index=f"{name},probmesh.{name}.vocabulary,probmesh.{name}.answers", ignore_unavailable=True
        )


@pytest.fixture
def index(new_index):
    return new_index()


@pytest.fixture(scope="session")
def vocabulary():
    return packaged_vocabulary()
