"""The text that the decoder is trained on."""
