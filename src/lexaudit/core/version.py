"""The version of lexaudit."""

__version__ = "0.4.0"
