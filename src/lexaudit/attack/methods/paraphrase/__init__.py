"""Whole rewordings: the team's own, and those that a chat endpoint writes."""
