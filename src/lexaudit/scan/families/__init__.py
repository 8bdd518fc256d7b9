"""The well-known vocabularies that a tokenizer can be compared with when there is no reference."""
