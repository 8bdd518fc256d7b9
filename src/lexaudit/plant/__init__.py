"""Labelled tokenizer backdoors for drills, and the measurement of their effect."""
