"""The tables of Huang et al. 2023, regenerated: python -m benchmarks.backdoors."""
