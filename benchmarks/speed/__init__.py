"""Every speed target, in one run."""
