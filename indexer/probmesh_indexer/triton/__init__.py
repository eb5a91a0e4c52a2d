"""Serves indexers on NVIDIA Triton."""
