"""The user's rows: classification, entity tags and translation pairs."""
