"""Measures an indexer against the terms that citations were given."""
