"""The `mesh-ingest` and `mesh-model` commands."""
