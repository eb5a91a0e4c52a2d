"""Citations in, documents in the index."""
