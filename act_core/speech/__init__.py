"""Spoken words, by Whisper: only where speech is tagged, and a voice is found."""

RATE_HZ = 16_000
