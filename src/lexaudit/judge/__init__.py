"""The chance that a flip is real: by a rating, entailment, a chat endpoint or a person's mark."""
