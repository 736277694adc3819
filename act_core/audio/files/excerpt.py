"""A part of a recording as a file of its own, to be dragged into another program."""

from pathlib import Path

import soundfile

from act_core.atomic import staged
from act_core.audio.files.opening import open_file
from act_core.errors import AudioError, cause_of
from act_core.paths import home

LARGEST_WAV_BYTES = 4e9
FLOAT_BYTES = 4


def save_excerpt(path: str, start_s: float, end_s: float, track: int | None = None) -> Path:
    """With every channel, in 32-bit float. It is kept and never replaced, since a DAW may link to it."""
    target = _unused_path(f"{Path(path).stem[:60]} {start_s:.2f}-{end_s:.2f}")
    with open_file(path, track) as stream:
        size = FLOAT_BYTES * stream.channels * stream.rate_hz * (end_s - start_s)
        container = "RF64" if size > LARGEST_WAV_BYTES else "WAV"
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with (
                staged(target) as partial,
                soundfile.SoundFile(
                    partial, "w", stream.rate_hz, stream.channels, "FLOAT", format=container
                ) as file,
            ):
                for block in stream.blocks(start_s, end_s):
                    file.write(block)
        except (OSError, soundfile.SoundFileError) as error:
            raise AudioError(f"{target}: could not be written: {cause_of(error)}") from error
    return target


def _unused_path(name: str) -> Path:
    path = home() / "excerpts" / f"{name}.wav"
    copy = 1
    while path.exists():
        copy += 1
        path = path.with_name(f"{name} ({copy}).wav")
    return path
