"""The whole app's processor load while it listens to sounds without speech, on the current display."""

import os
import tempfile
import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import soundfile

from act_core.audio.acoustics import RATE_HZ
from act_core.live import inputs
from act_core.model_store.whispers import find_whisper
from benchmarks.live.streams import compose, dev_clips, without_speech

CLIPS = 40
MEASURED_S = 45


def measure(corpus: Path) -> None:
    from act_app.window.launch import begin, open_window
    from benchmarks.event_loop import pause, wait

    def load() -> float:
        start_cpu_s = time.process_time()
        pause(MEASURED_S)
        return (time.process_time() - start_cpu_s) / MEASURED_S

    whisper = str(find_whisper("whisper-base"))
    clips = without_speech(dev_clips(corpus))[:CLIPS]
    with tempfile.TemporaryDirectory() as home, patch.dict(os.environ, ACT_CAPTIONER_HOME=home):
        path = f"{home}/room.wav"
        soundfile.write(path, np.concatenate([*compose(clips, [], gap_s=2)]), RATE_HZ)
        with patch.object(inputs, "device_input", lambda _: inputs.file_input(path)):
            _app, window = open_window()
            window.change(speech_model=whisper)
            begin(window, [], listen=True)
            wait(lambda: window.listening.status.ring)
            load_when_shown = load()
            window.hide()
            print(f"Load: {load_when_shown:.0%} of one core on the Live page; {load():.0%} in the tray")
            window.close()
