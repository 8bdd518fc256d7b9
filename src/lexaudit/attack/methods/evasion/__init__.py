"""An adversary's search: disguised words, synonyms and added text together."""
