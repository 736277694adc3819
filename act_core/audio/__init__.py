"""Audio input: decoding, downmixing, normalising and windowing. Nothing here imports torch."""
