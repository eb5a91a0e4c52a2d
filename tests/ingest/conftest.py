import pytest

from probmesh_indexer.readers import read_records


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "source").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_records(tmp_path / "source"))

    return read
