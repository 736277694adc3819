"""A folder of real 10 s clips, from file to caption."""

import tempfile
from pathlib import Path

import soundfile
import soxr

from act_core import Captioner
from act_core.options import Options
from benchmarks.reporting import seconds

COPIES = 3


def clips_of(corpus: Path) -> list[Path]:
    return sorted((corpus / "audiocaps-dev").rglob("*.opus"))


def write_wavs(corpus: Path, folder: Path) -> list[Path]:
    """As a sound library holds them: 44.1 kHz, in stereo."""
    for clip in clips_of(corpus):
        wave, rate_hz = soundfile.read(clip, dtype="float32", always_2d=True)
        stereo = soxr.resample(wave[:, [0, -1]], rate_hz, 44_100).clip(-1, 1)
        for copy in range(COPIES):
            soundfile.write(folder / f"{clip.stem} {copy}.wav", stereo, 44_100)
    return sorted(folder.iterdir())


def measure(corpus: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths_by_format = {"WAV": write_wavs(corpus, Path(folder)), "48 kHz Opus": COPIES * clips_of(corpus)}
        for precision in ("auto", "float32"):
            captioner = Captioner("builtin", precision=precision)
            for name, paths in paths_by_format.items():
                print(
                    f"Built-in, {len(paths)} {name} files, {captioner.placement}: "
                    f"{_real_time_factor(captioner, paths):.0f} times real time"
                )


def _real_time_factor(captioner: Captioner, paths: list[Path]) -> float:
    audio_s = sum(soundfile.info(path).duration for path in paths)
    return float(audio_s / seconds(lambda: list(captioner.caption_each(map(str, paths), Options()))))
