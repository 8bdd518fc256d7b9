"""Repair: undo, in a copy, what a scan finds."""
