"""Character edits, for any language and script."""
