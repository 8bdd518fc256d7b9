"""What lexaudit needs of a model, the adapters that provide it, and the decisions that read it."""
