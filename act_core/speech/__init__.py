"""Spoken words, by Whisper: only where speech is tagged, and a voice is found."""

import os

# ONNX Runtime, which finds the voice, reports to its maker unless this is set before it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

RATE_HZ = 16_000
