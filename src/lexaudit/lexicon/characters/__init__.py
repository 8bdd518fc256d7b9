"""Characters that a reader and a model see differently: making them, and undoing them."""
