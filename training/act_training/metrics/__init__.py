"""Scores for captions and for tags."""
