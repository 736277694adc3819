"""End to end: a recording, played into a PulseAudio null sink, is read from the window."""

import json
import subprocess
import sys

import numpy as np
import pytest
from recordings import write
from sound_server import serve_sound
from voices import quiet, say

# In a process of its own, since the sound libraries choose their server as they load.
WINDOW = """
import subprocess, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from act_app.window.main_window import MainWindow

app, window, players = QApplication([]), MainWindow(), []

def look():
    text = window.live.history.text.toPlainText()
    if "Someone said" in text and "iren" in text and "siren" in text:
        print(text, window.overlay.words.text(), window.banner.label.text(), sep="\\n--\\n")
        window.close()
        app.exit()
    elif window.listening.status.ring and (not players or players[-1].poll() is not None):
        players.append(subprocess.Popen(["paplay", sys.argv[1]]))

timer = QTimer(interval=200)
timer.timeout.connect(look)
timer.start()
window.show()
window.toggle_listening()
app.exec()
players[-1].kill()
"""


@pytest.fixture
def null_sink():
    """The environment of a sound server of our own."""
    for server in serve_sound():
        yield server.environment


@pytest.mark.parametrize("source", ["pulse", "output"], ids=["through PortAudio", "the computer's own sound"])
def test_what_is_played_is_read_in_the_window(null_sink, home, tmp_path, whisper, siren, source):
    alerts = {"siren": "normal", "word:hospital": "normal"}
    (home / "settings.json").write_text(
        json.dumps({"microphone": source, "speech_model": whisper, "alerts": alerts})
    )
    played = write(
        tmp_path / "a.wav", np.concatenate([siren, quiet(1), say("My brother is in the hospital."), quiet(2)])
    )
    out = subprocess.check_output(
        [sys.executable, "-c", WINDOW, played], env=null_sink, timeout=180, text=True
    )
    history, overlay, banner = out.split("\n--\n")
    assert "ALERT: Siren" in history
    assert "in the hospital" in overlay
    assert "hospital" in banner
