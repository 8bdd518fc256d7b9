"""The classifier protocol, its adapters and the query oracle."""
