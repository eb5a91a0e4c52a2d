"""The indexers that need PyTorch, and what they share."""
