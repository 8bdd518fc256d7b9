"""Searches for harmless edits that change a model's decision, and their runner."""
