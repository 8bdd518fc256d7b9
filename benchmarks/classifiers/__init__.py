"""The benchmark of variations, rewordings, character edits and the adversary's search."""
