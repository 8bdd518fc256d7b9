"""One format-neutral view of a tokenizer, with a reader and a writer per format."""
