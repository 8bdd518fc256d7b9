"""Layer 1: what the files show by themselves. A rule a file, each with `RULE` and `check`."""
