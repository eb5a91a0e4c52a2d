"""Where a vocabulary comes from: the package, or a file of NLM's."""

from functools import cache
from os import PathLike
from pathlib import Path

from probmesh.vocabulary.table import Vocabulary

PACKAGED_PATH = Path(__file__).with_name("mesh.zip")


@cache
def packaged_vocabulary() -> Vocabulary:
    return Vocabulary(PACKAGED_PATH.read_bytes())


def load_vocabulary(path: str | PathLike[str] | None = None) -> Vocabulary:
    """Read NLM's descriptor XML (plain or gzip), or with no path the packaged vocabulary."""
    if path is None:
        return packaged_vocabulary()
    from probmesh.vocabulary.nlm_xml import read_descriptor_file

    return read_descriptor_file(Path(path))
