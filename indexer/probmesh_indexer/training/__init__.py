"""Trains a model of any kind: draws the sample, keeps the checkpoint, measures and saves the result."""
