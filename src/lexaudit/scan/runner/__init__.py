"""Running the layers of a scan on one model or many."""
