"""The public models that lexaudit itself consults."""
