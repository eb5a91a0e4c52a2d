from functools import cache

import pytest
from click.testing import CliRunner

from probmesh_indexer.cli.model import main
from probmesh_indexer.models import load_indexer
from tests.models import networks, world


@pytest.fixture(scope="session")
def mesh_model():
    return lambda *arguments: CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="session")
def vocabulary_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("vocabulary") / "desc2001.xml"
    path.write_text(world.descriptor_xml(world.DESCRIPTORS))
    return path


@pytest.fixture(scope="session")
def model_folder(tmp_path_factory, mesh_model, vocabulary_file):
    """A model of the invented world, made by the real command."""
    folder = tmp_path_factory.mktemp("training")
    automated = {**world.citation(9000), "indexing_method": "Automated"}
    unindexed = {"pmid": "9001", "title": "No headings yet"}
    source = world.write_citations(
        folder / "a.jsonl", [*map(world.citation, range(600)), automated, unindexed]
    )
    result = mesh_model("train", source, "--vocabulary", vocabulary_file, "--output", folder / "model")
    assert result.exit_code == 0, result.output
    return folder / "model"


@pytest.fixture(scope="session")
def trained(model_folder):
    return load_indexer(str(model_folder))


@pytest.fixture(scope="session")
def shipped():
    return load_indexer()


@pytest.fixture
def with_model(mesh_model, model_folder, vocabulary_file):
    return lambda *arguments: mesh_model(*arguments, "--model", model_folder, "--vocabulary", vocabulary_file)


@pytest.fixture
def train(mesh_model, vocabulary_file, tmp_path):
    def run(records, *options):
        source = world.write_citations(tmp_path / "b.jsonl", records)
        return mesh_model("train", source, "--vocabulary", vocabulary_file, *options)

    return run


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return networks.write_encoder(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def neural(tmp_path_factory, mesh_model, vocabulary_file, encoder):
    """The folder of a small model of each neural kind, trained when it is first asked for."""
    folder = tmp_path_factory.mktemp("neural")
    source = world.write_citations(folder / "a.jsonl", map(world.citation, range(3001, 4201, 2)))

    @cache
    def trained(name):
        options = networks.small(name, encoder)
        result = mesh_model(
            "train", source, "--vocabulary", vocabulary_file, "--output", folder / name, *options
        )
        assert result.exit_code == 0, result.output
        return folder / name

    return trained
