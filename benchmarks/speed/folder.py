"""A folder of real 10 s clips, from file to caption."""

import shutil
import tempfile
from pathlib import Path

import soundfile
import soxr

from act_core import Captioner
from act_core.options import Options
from act_training.data.corpus import read_rows
from benchmarks.reporting import seconds

COPIES = 3


def clips_of(corpus: Path) -> list[Path]:
    return sorted((corpus / "audiocaps-dev").rglob("*.opus"))


def write_wavs(corpus: Path, folder: Path) -> list[Path]:
    for clip in clips_of(corpus):
        _write_wav(clip, original := folder / f"{clip.stem} 0.wav")
        for copy in range(1, COPIES):
            shutil.copy(original, folder / f"{clip.stem} {copy}.wav")
    return sorted(folder.iterdir())


def write_effects(corpus: Path, folder: Path) -> list[Path]:
    """The dev effects that last about a second."""
    for number, row in enumerate(read_rows(corpus / "effects.csv", "file", "split", "seconds")):
        if row["split"] == "dev" and 0.5 <= float(row["seconds"]) <= 1.5:
            _write_wav(corpus / row["file"], folder / f"{number}.wav")
    return sorted(folder.iterdir())


def _write_wav(clip: Path, path: Path) -> None:
    """As a sound library holds it: 44.1 kHz, in stereo."""
    wave, rate_hz = soundfile.read(clip, dtype="float32", always_2d=True)
    soundfile.write(path, soxr.resample(wave[:, [0, -1]], rate_hz, 44_100).clip(-1, 1), 44_100)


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
