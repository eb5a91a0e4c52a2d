"""Adds MeSH to an index of the user's own documents, in place."""
