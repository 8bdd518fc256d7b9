"""How much the scanner finds, how often it is wrong, and how fast it is."""
