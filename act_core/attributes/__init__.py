"""How a sound sounds: its count, pace, loudness, tempo and so on, measured from the audio."""
