"""Flips that were found before, put to a model again as a regression test."""
