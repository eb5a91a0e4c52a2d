"""Boolean MeSH searches, ranked by probability."""
