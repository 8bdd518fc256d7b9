"""The version of lexaudit."""

__version__ = "0.3.0"
