"""The guided search: meaning-keeping flips in few queries."""
