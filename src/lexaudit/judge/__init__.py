"""The chance that a flip is real, by the built-in rating, entailment or a chat endpoint."""
