"""Rewrites by a chat endpoint that the user names."""
