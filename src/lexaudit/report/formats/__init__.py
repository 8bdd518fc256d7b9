"""The forms in which a result is printed."""
