"""The papers' tables and the peer comparisons. Run one with `python -m benchmarks.NAME`."""
