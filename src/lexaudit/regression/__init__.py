"""Tests of a new model against an old one's results: replay, and two reports side by side."""
