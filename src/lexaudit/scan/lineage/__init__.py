"""Layer 2: how a tokenizer differs from its reference or its family. A rule a file."""
