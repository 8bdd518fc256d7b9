"""Output formats of the report record."""
