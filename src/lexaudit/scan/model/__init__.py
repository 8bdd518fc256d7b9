"""How the rest of a model differs from its lock or reference: weights, settings and files."""
