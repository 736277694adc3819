"""Recordings for the Whisper benchmark: speech with known words, and sounds with none."""

import subprocess
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from act_core.audio import level
from act_core.audio.stream import Samples
from act_core.speech import RATE_HZ
from act_training.data.check import read_wave
from act_training.data.corpus import read_clips

NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
CALLS = """
    congratulations final_round game_over its_a_tie mission_completed mission_failed objective_achieved
    power_up time_over war_call_for_backup war_cover_me war_fire_in_the_hole war_get_down war_look_out
    war_medic war_reloading war_sniper war_watch_my_back wrong you_lose you_win
    """.split()  # noqa: SIM905
LANGUAGES = {"male": "en", "Spanish": "es", "French": "fr"}  # by label in the corpus
VOICE_LIKE = ("pig", "hen", "sheep", "coughing", "dog", "sneezing")
QUIET_DB = -26


class Scene(NamedTuple):
    wave: Samples
    text: str


def speech_scenes(corpus: Path, transcribe: Callable[[Samples, str], str]) -> dict[str, list[Scene]]:
    """Utterances without a transcript get one from `transcribe`, alone, clean and with their language."""
    readers = [Scene(wave, transcribe(wave, "en")) for wave in read_speech(corpus)]
    quiet = [Scene(wave * np.float32(10 ** (QUIET_DB / 20)), text) for wave, text in readers]
    by_language = [
        [Scene(wave, transcribe(wave, code)) for wave in _dev_waves(corpus, "commonvoice", [label])[:2]]
        for label, code in LANGUAGES.items()
    ]
    calls = [_real_call(corpus, name) for name in CALLS]
    rain = np.concatenate(_dev_waves(corpus, "esc50", ["rain"]))
    music = np.concatenate(_dev_waves(corpus, "emotify"))
    return {
        "Short calls": [_join(calls, 1.5), _join([Scene(_say(name), name) for name in NUMBERS], 1.5)],
        "A quiet speaker": [_join([readers[i], quiet[i + 1], readers[i + 2]], 0.3) for i in (0, 3)],
        "A repeated sentence": [_join(5 * readers[:1], 0.3)],
        "Changes of language": [_join(turns, 0.7) for turns in zip(*by_language, strict=False)],
        "In rain or music": [_mix(_join(readers[:3], 1), rain), _mix(_join(readers[3:], 1), music)],
        "A telephone call": [_telephone_call(corpus.parent / "speech" / "call")],
    }


def sounds_without_speech(corpus: Path) -> dict[str, list[Samples]]:
    dither = np.random.default_rng(0).normal(0, 1, 10 * RATE_HZ).astype(np.float32)
    return {
        "Silence": [gain * dither for gain in (0, 3e-5, 1e-3)],
        "Rain": _dev_waves(corpus, "esc50", ["rain"]),
        "Music": _dev_waves(corpus, "emotify") + _dev_waves(corpus, "fsdkaggle-instruments")[::3],
        "Animals, coughs and sneezes": _dev_waves(corpus, "esc50", VOICE_LIKE)[::2],
    }


def read_speech(corpus: Path) -> list[Samples]:
    """From each reader, the first utterance of 4 to 8 s."""
    by_reader: dict[str, Samples] = {}
    for path in sorted((corpus.parent / "speech" / "readers").iterdir()):
        wave = _read(path)
        if 4 <= len(wave) / RATE_HZ <= 8:
            by_reader.setdefault(path.name.partition("-")[0], level.normalise(wave))
    return list(by_reader.values())


def _real_call(corpus: Path, name: str) -> Scene:
    path = min(corpus.glob(f"effects/kenney/{name}-*"))
    return Scene(_read(path), name.removeprefix("war_").replace("_", " "))


def _telephone_call(folder: Path) -> Scene:
    rows = (folder / "sample.stm").read_text(encoding="utf-8").splitlines()
    return Scene(_read(folder / "sample.opus"), " ".join(row.split(maxsplit=5)[-1] for row in rows))


def _dev_waves(corpus: Path, source: str, labels: Sequence[str] = ()) -> list[Samples]:
    clips = [clip for clip in read_clips(corpus, "dev") if clip.source == source]
    return [_read(clip.path) for clip in clips if not labels or clip.source_label in labels]


def _read(path: Path) -> Samples:
    return read_wave(path, RATE_HZ, seconds=30)


def _say(text: str) -> Samples:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "said.wav")
        subprocess.run(["espeak-ng", "-w", path, text], check=True)
        return _read(path)


def _join(scenes: Iterable[Scene], pause_s: float) -> Scene:
    waves, texts = zip(*scenes, strict=True)
    padded = [np.pad(wave, (0, round(pause_s * RATE_HZ))) for wave in waves]
    return Scene(np.concatenate(padded), " ".join(texts))


def _mix(scene: Scene, background: Samples) -> Scene:
    """With the background as loud as the speech."""
    background = np.resize(background, len(scene.wave))
    mixed = scene.wave + background * scene.wave.std() / background.std()
    return scene._replace(wave=level.normalise(mixed))
