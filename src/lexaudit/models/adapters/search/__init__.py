"""Search models: those that turn texts into vectors, and those that rerank candidates."""
