"""What ordinary traffic does to a text: the built-in variations, and the user's own."""
