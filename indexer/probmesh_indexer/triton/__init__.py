"""Serves indexers on NVIDIA Triton, and calls them there."""
