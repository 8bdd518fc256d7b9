"""The built-in rating: the chance that a careful reader finds a flip real."""
