"""The built-in indexer: a linear label tree and name matching, ranked by small neural networks."""
