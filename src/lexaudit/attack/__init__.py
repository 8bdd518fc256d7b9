"""Searches for meaning-keeping edits that flip a classifier, and their runner."""
