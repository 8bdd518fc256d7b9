"""Entity taggers and search models."""
