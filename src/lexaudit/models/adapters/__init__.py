"""Each kind of local model, behind the classifier protocol."""
