"""The `mesh-search` command, and what all commands share."""
