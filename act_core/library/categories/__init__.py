"""Suggest a UCS category for each sound, from all that is known about it."""
