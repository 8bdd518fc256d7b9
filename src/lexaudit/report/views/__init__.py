"""What each verb tells its user."""
