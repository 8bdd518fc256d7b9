"""The public data sets, made from their sources' own files."""
