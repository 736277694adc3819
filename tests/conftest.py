import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
from hypothesis import settings
from machine import torch_cores

from act_resources import SAMPLES

os.environ["QT_QPA_PLATFORM"] = "offscreen"
if sys.platform == "win32":  # where that platform finds no fonts by itself
    os.environ.setdefault("QT_QPA_FONTDIR", str(Path(os.environ["WINDIR"], "Fonts")))
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")

SHARED = Path(__file__).resolve().parents[2] / "shared"
MARKERS_BY_FIXTURE = {"whisper": "download", "tiny_whisper": "download", "act_files": "slow"}


def pytest_configure():
    # A shell starts a background job with SIGINT ignored, and the commands that tests start would
    # inherit that. With a handler here, they start with the default action, and Ctrl-C ends them.
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects by marker
def pytest_collection_modifyitems(items):
    for item in items:
        for fixture, marker in MARKERS_BY_FIXTURE.items():
            if fixture in item.fixturenames:
                item.add_marker(marker)
    # Files of slow tests go first, so that neither process is left with one at the end.
    slow_files = {item.path for item in items if item.get_closest_marker("slow")}
    items.sort(key=lambda item: item.path not in slow_files)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("ACT_CAPTIONER_HOME", str(folder))
    return folder


@pytest.fixture(autouse=True)
def torch_thread_count_is_restored():
    """The count changes the order of torch's sums, and so the last bits of every later result."""
    before = torch_cores()
    yield
    assert torch_cores() == before


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "corpus").is_dir():
        pytest.skip("../shared is absent: it holds the reference outputs and the corpus")
    return SHARED


@pytest.fixture(scope="session")
def captioner():
    from act_core import Captioner

    return Captioner("builtin", device="cpu")


@pytest.fixture(scope="session")
def exact():
    """The built-in model in float32, whose weights can be saved and moved."""
    from act_core import Captioner

    return Captioner("builtin", device="cpu", precision="float32")


@pytest.fixture(scope="session")
def siren():
    """Four seconds at 44.1 kHz."""
    return soundfile.read(SAMPLES / "siren.ogg", dtype="float32", frames=4 * 44_100)[0]


@pytest.fixture(scope="session")
def birds():
    return soundfile.read(SAMPLES / "birds.ogg", dtype="float32", frames=4 * 44_100)[0]


@pytest.fixture(scope="session")
def act_files(shared, tmp_path_factory):
    """A seeded ACT_m in its authors' layout: act.pth, words_list.p and clip.wav."""
    folder = tmp_path_factory.mktemp("act")
    subprocess.run([sys.executable, "-B", shared / "act-reference" / "synthetic.py", folder], check=True)
    yield folder
    (folder / "act.pth").unlink()


@pytest.fixture
def cli(capsys):
    """Runs the command in this process, and gives its status, output and errors."""
    from act_app.cli.main import main

    def run(*arguments):
        try:
            status = main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def sound_card(monkeypatch):
    from sound_card import SoundCard

    card = SoundCard()
    card.install(monkeypatch)
    return card


@pytest.fixture
def desktop(monkeypatch):
    from fake_desktop import FakeDesktop

    fake = FakeDesktop()
    monkeypatch.setattr("act_app.notifications.call", fake.call)
    return fake


@pytest.fixture
def message_server(monkeypatch):
    from message_server import serve_messages

    yield from serve_messages(monkeypatch)


@pytest.fixture
def release(monkeypatch):
    from stand_in_release import serve_release

    yield from serve_release(monkeypatch)


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    from data_sets import write_examples

    return write_examples(tmp_path_factory.mktemp("data") / "My sounds")


@pytest.fixture
def drive(tmp_path):
    from fake_library import CAT, DOG, RAIN, record_tone

    for name, pitch_hz, seconds in (
        ("dog.wav", DOG, 1),
        ("pets/Café_Take01.wav", CAT, 6),
        ("storm.wav", RAIN, 25),
    ):
        record_tone(tmp_path / "drive" / name, pitch_hz, seconds)
    return tmp_path / "drive"


@pytest.fixture
def library(drive):
    """The default one, holding the drive's three sounds."""
    from fake_library import fill

    from act_core import Library

    with Library() as library:
        fill(library, drive)
        yield library


@pytest.fixture
def no_java(monkeypatch):
    """METEOR takes many seconds to start, so only its own test runs it."""
    import shutil

    monkeypatch.setattr(
        shutil, "which", lambda name, real=shutil.which: None if name == "java" else real(name)
    )


@pytest.fixture(scope="session")
def whisper():
    """The folder of whisper-base, fetched from the model hub as a user's would be. Do not change it."""
    from whisper_cache import converted_whisper

    return converted_whisper("whisper-base")


@pytest.fixture(scope="session")
def tiny_whisper():
    """The folder of whisper-tiny, converted from a user's folder in the hub's layout. Do not change it."""
    from whisper_cache import converted_whisper, hub_folder

    return converted_whisper(str(hub_folder("whisper-tiny")))


@pytest.fixture(scope="session")
def knocking():
    return soundfile.read(SAMPLES / "knocking.ogg", dtype="float32")[0]
