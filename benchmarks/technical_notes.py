"""How often a fault that is put into real speech or music is noted at its time, and how often others are."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from act_core.audio.acoustics import RATE_HZ, limit_bandwidth
from act_core.audio.decoding import decode
from act_core.audio.stream import ArrayStream, Samples
from act_core.timeline import TechnicalNote
from benchmarks.attributes.scenes import Composer
from benchmarks.reporting import report, run_parts

RECORDINGS = 30
START_S, END_S, LENGTH_S = 10, 22, 30
DROPOUT_S = 0.05
TIMES = np.arange(LENGTH_S * RATE_HZ) / RATE_HZ

# Each makes the left channel or both faulty. It is applied from `START_S` to `END_S`.
FAULTS: dict[str, Callable[[Samples], object]] = {
    "clipping": lambda wave: [(wave * 6).clip(-1, 1)] * 2,
    "hum": lambda wave: [wave + 0.005 * np.sin(2 * np.pi * np.outer([50, 100, 150], TIMES)).sum(0)] * 2,
    "dead channel": lambda wave: [0 * wave, wave],
    "inverted channel": lambda wave: [-wave, wave],
    "dropout": lambda wave: [wave * (np.abs(TIMES - 16) > DROPOUT_S / 2)] * 2,
    "silence": lambda wave: [0 * wave] * 2,
    "low bandwidth": lambda wave: [limit_bandwidth(wave, 8_000)] * 2,
}


def notes_of(channels: object) -> tuple[TechnicalNote, ...]:
    samples = np.round(np.transpose(np.asarray(channels)) * 32_767) / 32_768
    *_, last = decode(ArrayStream(samples.astype(np.float32), RATE_HZ), [RATE_HZ])
    return last.measurements.technical_notes


def faults(corpus: Path) -> None:
    composer = Composer(corpus, "dev", np.random.default_rng(0))
    waves = [_recording(composer, ("Speech", "Music")[index % 2]) for index in range(RECORDINGS)]
    untouched = [{note.kind for note in notes_of([wave, wave])} for wave in waves]
    is_faulty = (TIMES >= START_S) & (TIMES < END_S)
    for kind, spoil in FAULTS.items():
        found = (notes_of(np.where(is_faulty, np.asarray(spoil(wave)), wave)) for wave in waves)
        report(
            f"{kind}: noted at its time",
            (
                any(note.kind == kind and note.start < END_S and note.end > START_S for note in notes)
                for notes in found
            ),
        )
        report(f"{kind}: noted where none was put", (kind in kinds for kinds in untouched))


def _recording(composer: Composer, label: str) -> Samples:
    """One clip, over and over."""
    wave = np.trim_zeros(composer.any_clip(label, min_s=4))
    looped: Samples = np.resize(wave / np.abs(wave).max() / 2, len(TIMES))
    return looped


if __name__ == "__main__":
    run_parts(__doc__, {"faults": faults})
