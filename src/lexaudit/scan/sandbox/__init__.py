"""A child process with limits on time and memory, for all that a model's files define."""
