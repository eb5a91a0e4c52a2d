"""The client of a model on Triton."""
