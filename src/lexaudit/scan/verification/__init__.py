"""Holding a model to its lock, and nothing else."""
