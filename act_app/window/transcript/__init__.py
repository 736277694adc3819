"""The transcript editor."""
