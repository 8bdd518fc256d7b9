"""Words and the edits that can be made of them: vectors, synonyms, variations and characters."""
