"""Copy a model, and apply one edit to every file that holds its vocabulary."""
