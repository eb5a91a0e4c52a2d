import pytest
from click.testing import CliRunner

from probmesh_indexer.cli.model import main
from probmesh_indexer.models import load_indexer
from tests.builtin import world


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
