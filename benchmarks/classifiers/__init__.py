"""The benchmark of `--method characters` and `--method paraphrase`."""
