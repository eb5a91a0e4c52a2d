"""`mesh-search serve`: an Elasticsearch endpoint that understands MeSH strategies, and a search page."""
