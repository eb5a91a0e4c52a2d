"""Citation files in, records out."""

from probmesh_indexer.readers.formats import read_parcels, read_records

__all__ = ["read_parcels", "read_records"]
