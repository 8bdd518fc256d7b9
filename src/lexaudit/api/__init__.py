"""The verbs of the Python API, one a file."""
