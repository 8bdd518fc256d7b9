"""Work spread over Ray."""
