"""Citation files in, records out."""

from probmesh_indexer.readers.sources import read_records

__all__ = ["read_records"]
