"""Layer 3: whether each embedding row still means what its string says."""
