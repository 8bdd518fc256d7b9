"""Drills: does a check of the user's own pass a control, and fail each harmless plant?"""
