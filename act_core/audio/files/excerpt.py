"""A part of a recording as a file of its own, to be dragged into another program."""

from pathlib import Path

import soundfile

from act_core.atomic import staged
from act_core.audio.files.opening import open_file
from act_core.errors import AudioError, cause_of
from act_core.paths import home

LARGEST_WAV_BYTES = 4e9


def save_excerpt(path: str, start_s: float, end_s: float) -> Path:
    """With every channel, in 32-bit float. It is kept and never replaced, since a DAW may link to it."""
    name = f"{Path(path).stem[:60]} {start_s:.2f}-{end_s:.2f}"
    target, copies = home() / "excerpts" / f"{name}.wav", 1
    while target.exists():
        target = target.with_name(f"{name} ({(copies := copies + 1)}).wav")
    with open_file(path) as stream:
        form = (
            "RF64" if 4 * stream.channels * stream.rate_hz * (end_s - start_s) > LARGEST_WAV_BYTES else "WAV"
        )
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with (
                staged(target) as partial,
                soundfile.SoundFile(
                    partial, "w", stream.rate_hz, stream.channels, "FLOAT", format=form
                ) as file,
            ):
                for block in stream.blocks(start_s, end_s):
                    file.write(block)
        except (OSError, soundfile.SoundFileError) as error:
            raise AudioError(f"{target}: could not be written: {cause_of(error)}") from error
    return target
