"""Citation readers, MeSH indexers and ingest."""
