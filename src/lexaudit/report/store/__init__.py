"""Results on disk: their folders and files, and migrations from older formats."""
