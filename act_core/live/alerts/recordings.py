"""The short recordings that alerts learn from. Only their owner can read them."""

import io
from pathlib import Path

from act_core.atomic import PRIVATE_FILE, staged
from act_core.audio import level
from act_core.audio.stream import Samples

RATE_HZ = 16_000


def read_recording(file: Path) -> Samples | None:
    """None if it is damaged or silent."""
    import soundfile

    try:
        wave: Samples = soundfile.read(file, dtype="float32")[0]
    except (OSError, soundfile.SoundFileError):
        return None
    return wave if wave.ndim == 1 and not level.is_silent(wave) else None


def write_recording(file: Path, wave: Samples) -> None:
    import soundfile

    encoded = io.BytesIO()  # soundfile would call a full disk "System error"
    soundfile.write(encoded, level.normalise(wave), RATE_HZ, format="FLAC")
    with staged(file) as partial:
        partial.touch(PRIVATE_FILE)
        partial.write_bytes(encoded.getvalue())
