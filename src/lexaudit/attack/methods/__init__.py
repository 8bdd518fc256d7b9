"""The searches. Each only proposes edits."""
