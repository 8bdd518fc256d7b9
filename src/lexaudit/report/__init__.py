"""What each result tells its user, how that is printed, and how it is stored."""
