"""The audio that the tagger learns from."""
