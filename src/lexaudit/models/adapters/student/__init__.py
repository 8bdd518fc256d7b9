"""A student that `lexaudit train` saved, as a model."""
