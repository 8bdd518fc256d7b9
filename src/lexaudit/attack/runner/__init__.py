"""Runs every method on every row, within the budget, and checks what each one proposes."""
