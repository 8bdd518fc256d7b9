"""The trusted copy that a scan is held to: a lock, or a reference model."""
