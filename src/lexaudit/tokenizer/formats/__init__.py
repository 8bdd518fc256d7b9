"""One reader for each file format. Each takes bytes and raises ValueError on bad ones."""
