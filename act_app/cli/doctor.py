"""`act-captioner doctor`. It fails only if captioning does: the window and sound devices are optional."""

import platform
import sys
from argparse import Namespace
from importlib.metadata import version

from act_app import __version__, system
from act_app.cli.models import describe_models
from act_core import Captioner, CaptionerError, DeviceError
from act_core.audio.devices.microphone import list_microphones
from act_core.audio.devices.portaudio import portaudio
from act_core.paths import home
from act_core.runtime.placement import choose_placement
from act_resources import sample_sounds


def run(arguments: Namespace) -> int:
    _say("ACT Captioner", f"{__version__} on Python {platform.python_version()}, {platform.platform()}")
    _say(
        "Libraries",
        ", ".join(f"{name} {version(name)}" for name in ("torch", "soundfile", "av", "PySide6-Essentials")),
    )
    placement = choose_placement()
    _say("Device", str(placement))
    if placement.why_not_gpu:
        _say("Why not a GPU", placement.why_not_gpu)
    _say("Stored in", str(home()))
    _say("Models", *describe_models())
    obstacle = system.why_no_window()
    _say("Window", *(f"cannot open: {obstacle}" if obstacle else "can open").splitlines())
    try:
        _say("Microphones", *list_microphones() or ["none found"])
        with portaudio() as sounddevice:
            found = sounddevice.default.device[1] >= 0
            _say("Loudspeaker", sounddevice.query_devices(kind="output")["name"] if found else "none found")
    except DeviceError as error:
        _say("Sound", str(error))
    sample = sample_sounds()[0]
    try:
        _say("Trial", f"{sample.name}: {Captioner().caption(sample).caption}")
    except CaptionerError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


def _say(topic: str, *lines: str) -> None:
    for index, line in enumerate(lines):
        print(f"{'' if index else topic:15}{line}", flush=True)
