"""The user's rows: labelled texts, entity tags, queries and translation pairs."""
