"""Records, errors and small services that every other package builds on."""
