"""Live mode, on streams composed from dev clips."""
