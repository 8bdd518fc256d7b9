"""Word vectors, neighbours, parts of speech, synonyms and antonyms."""
