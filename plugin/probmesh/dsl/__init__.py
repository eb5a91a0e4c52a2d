"""Formulas as Query DSL, in the part of it that Elasticsearch and OpenSearch share."""
