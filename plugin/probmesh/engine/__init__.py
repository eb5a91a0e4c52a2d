"""Access to Elasticsearch or OpenSearch, remote or local."""
