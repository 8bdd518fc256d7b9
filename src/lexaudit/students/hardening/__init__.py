"""Training a model against edits, and testing whether that helped."""
