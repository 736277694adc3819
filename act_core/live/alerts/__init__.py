"""Alerts: which sounds and words raise one, and how they are scored."""
