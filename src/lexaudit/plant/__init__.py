"""Labelled test backdoors in a tokenizer, and drills with them."""
