"""A PulseAudio server of the tests' own, with a loudspeaker that a microphone hears."""

import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import pytest

MICROPHONE = "Desk-microphone"


class SoundServer:
    def __init__(self, folder):
        self._socket = Path(folder, "pulse.sock")
        self.variables = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "PULSE_SERVER": f"unix:{self._socket}"}
        self.environment = os.environ | self.variables
        self.environment.pop("DBUS_SESSION_BUS_ADDRESS", None)
        Path(folder, ".asoundrc").write_text("pcm.!default { type pulse }\nctl.!default { type pulse }\n")

    def start(self):
        modules = [
            f"module-native-protocol-unix socket={self._socket} auth-anonymous=1",
            "module-null-sink",
            f"module-remap-source master=null.monitor source_properties=device.description={MICROPHONE}",
        ]
        command = ["pulseaudio", "-n", "--daemonize=no", "--exit-idle-time=-1", "--use-pid-file=no"]
        command += [f"--load={module}" for module in modules]
        self._process = subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL)
        while self.control("info").returncode:
            assert self._process.poll() is None, "PulseAudio did not start"
            time.sleep(0.1)

    def control(self, *arguments):
        return subprocess.run(["pactl", *arguments], env=self.environment, capture_output=True)

    def kill(self):
        self._process.kill()
        self._process.wait()


def serve_sound():
    if not (shutil.which("pulseaudio") and shutil.which("paplay")):
        pytest.skip("PulseAudio is not installed")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        server = SoundServer(folder)
        server.start()
        yield server
        server.kill()
