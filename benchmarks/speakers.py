"""Speech given to the wrong speaker, and the call's word error rate: python -m benchmarks.speakers FOLDER.

The folder holds `call`, `meetings` and `readers`. The speaker model must be installed. With --tuning, it
measures the recordings on which the thresholds were chosen.
"""

import argparse
import re
from collections.abc import Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from torchaudio.functional import edit_distance

from act_core.model_store.whispers import find_whisper
from act_core.options import Options
from act_core.speech import RATE_HZ
from act_core.speech.lines import to_lines
from act_core.speech.passages import find_passages
from act_core.speech.speakers import SpeakerTracker, with_speakers
from act_core.speech.transcription import Transcriber
from act_core.speech.voice import Span
from act_core.speech.whisper import Whisper, Word
from benchmarks import speaker_scenes as scenes
from benchmarks.speaker_scenes import Scene, Turn

FRAME_S = 0.01
COLLAR_S = 0.25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    folder = arguments.folder
    readers = scenes.TUNING_READERS if arguments.tuning else scenes.TEST_READERS
    prefixes = ["trn"] if arguments.tuning else ["dev", "tst"]
    if not arguments.tuning:
        [call] = scenes.call(folder)
        words = transcribe(call)
        report("The call", [(call, words)])
        print(f"  word error rate: {word_error_rate(folder / 'call' / 'sample.stm', words):.1%}")
    for name, group in {
        "Conversations": scenes.conversations(folder, readers),
        "One reader": scenes.monologues(folder, readers),
        "Meetings": scenes.meetings(folder, *prefixes),
    }.items():
        report(name, [(scene, words) for scene in group if (words := transcribe(scene))])


def transcribe(scene: Scene) -> list[Word]:
    transcriber = Transcriber(_whisper(), Options(language="en"))
    passages = find_passages(scene.read, Span(0, len(scene.wave) / RATE_HZ), lambda _: None)
    return [word for passage in passages for word in transcriber.transcribe(passage)]


def report(name: str, transcribed: Sequence[tuple[Scene, list[Word]]]) -> None:
    print(f"{name} (n = {len(transcribed)})")
    for way in ("number estimated", "number given", "live"):
        seconds = np.zeros(3)
        right_counts = 0
        for scene, words in transcribed:
            count = scene.speaker_count if way == "number given" else None
            labelled = (
                _live(scene, words)
                if way == "live"
                else with_speakers(words, scene.read, count, lambda _: None)
            )
            found = [Turn(line.start, line.end, line.speaker or "") for line in to_lines(labelled)]
            seconds += confusion(scene.turns, found)
            right_counts += len({turn.speaker for turn in found}) == scene.speaker_count
        wrong_s, given_s, scored_s = seconds
        print(
            f"  {way}: {wrong_s / given_s:.1%} of {given_s:.0f} s given to the wrong speaker; "
            f"{1 - given_s / scored_s:.0%} in no line; the right number in {right_counts}",
            flush=True,
        )


def confusion(truth: Sequence[Turn], found: Sequence[Turn]) -> tuple[float, float, float]:
    """The seconds that are given to the wrong speaker, given to anyone, and scored.

    Speakers are matched in the best way. Overlaps, and a collar around each change, are not scored.
    """
    times = np.arange(0, max(turn.end for turn in truth), FRAME_S)
    true, given = _activity(truth, times), _activity(found, times)
    scored = true.sum(0) == 1
    for turn in truth:
        scored &= (np.abs(times - turn.start) > COLLAR_S) & (np.abs(times - turn.end) > COLLAR_S)
    shared = true[:, scored] @ given[:, scored].T
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return (shared.sum() - right) * FRAME_S, shared.sum() * FRAME_S, scored.sum() * FRAME_S


def word_error_rate(stm: Path, words: Sequence[Word]) -> float:
    spoken = _plain_words(" ".join(row.split(maxsplit=5)[5] for row in stm.read_text("utf-8").splitlines()))
    return float(edit_distance(spoken, _plain_words("".join(word.text for word in words))) / len(spoken))


def _live(scene: Scene, words: Sequence[Word]) -> list[Word]:
    """The tracker gets the file's transcript a line at a time, and cannot change what it has said."""
    tracker = SpeakerTracker(None)
    remaining = iter(words)
    lines = (list(islice(remaining, len(line.text.split()))) for line in to_lines(words))
    return [word for line in lines for word in tracker.label(line, scene.read)]


def _activity(turns: Sequence[Turn], times: NDArray[np.floating]) -> NDArray[np.float64]:
    speakers = sorted({turn.speaker for turn in turns})
    active = np.zeros((len(speakers), len(times)))
    for turn in turns:
        active[speakers.index(turn.speaker), (turn.start <= times) & (times < turn.end)] = 1
    return active


def _plain_words(text: str) -> list[str]:
    return re.findall(r"[\w']+", text.lower())


@cache
def _whisper() -> Whisper:
    return Whisper(find_whisper("whisper-base"))


if __name__ == "__main__":
    main()
