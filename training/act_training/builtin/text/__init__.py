"""The text that the decoder learns from."""
