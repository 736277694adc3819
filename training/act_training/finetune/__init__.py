"""Teach a model new sounds and words from a few examples."""
