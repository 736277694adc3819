"""Spoken words: Silero's detector finds a voice, and faster-whisper transcribes it."""

RATE_HZ = 16_000
WINDOW_S = 30  # what Whisper hears at once
# The shares of a recording's progress that come before and after Whisper.
TAGGING_SHARE = 0.1
BACKGROUND_SHARE = 0.2
