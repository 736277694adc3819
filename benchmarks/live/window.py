"""The whole app's load, listening to a room without speech. It is drawn on whatever display there is."""

import os
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile

from act_core import class_ids as ids
from act_core.audio.acoustics import RATE_HZ
from act_core.live import sources
from act_core.model_store.whispers import find_whisper
from benchmarks.live.streams import compose, dev_clips

CLIPS, MEASURED_S = 40, 45


def measure(corpus: Path) -> None:
    from act_app.window.launch import begin, open_window
    from benchmarks.event_loop import pause, wait

    def load() -> float:
        used = time.process_time()
        pause(MEASURED_S)
        return (time.process_time() - used) / MEASURED_S

    whisper = str(find_whisper("whisper-base"))
    unspoken = [clip for clip in dev_clips(corpus) if ids.SPEECH not in clip.labels]
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, ACT_CAPTIONER_HOME=home):
        path = f"{home}/room.wav"
        soundfile.write(path, np.concatenate([*compose(unspoken[:CLIPS], [], gap_s=2)]), RATE_HZ)
        with patch.object(sources, "device", lambda _: sources.recording(path)):
            _app, window = open_window()
            window.change(speech_model=whisper)
            begin(window, [], listen=True)
            wait(lambda: window.listening.status.ring)
            shown = load()
            window.hide()
            print(f"Load in the window: {shown:.0%} of one core on the Live page; {load():.0%} in the tray")
            window.close()
