"""Write `stored/`: a user's home folder and recordings, as the first release leaves them.

It runs on the code of that release, and needs espeak-ng and the model hub:

    python tests/release/released_code.py tests/release/write_home.py

`stored/expected.json` is what the release itself reports about them.
"""

import io
import json
import os
import shutil
import subprocess
from contextlib import redirect_stdout
from datetime import datetime
from pathlib import Path

import numpy as np
import soundfile
import soxr
from act_core.live.news import Line

from act_app.cli.main import main
from act_app.settings import Settings
from act_core import Captioner, Library, Segment
from act_core.live import history
from act_resources import SAMPLES

STORED = Path(__file__).with_name("stored")
ROOT = Path("/tmp/act-captioner-release")  # the library stores absolute paths
HOME = ROOT / "home"
DRIVE = ROOT / "drive"
RATE_HZ = 16_000
RECORD_ATTRIBUTES = [
    "id",
    "path",
    "name",
    "caption",
    "tags",
    "reviewed",
    "uncertain",
    "confidence",
    "duration",
    "state",
    "presence",
    "error",
    "model",
    "settings",
    "caption_by",
]
QUERIES = [
    "animal",
    "hospital",
    "speech:hospital",
    "knocks",
    "café",
    '"oak door"',
    "tag:oak",
    "caption:blackbird",
    "name:interview",
    "siren OR guitar",
    "-music",
    "duration:>5",
    "reviewed:yes",
    "edited:yes",
    "uncertain:yes",
    "state:failed",
    "state:waiting",
    "path:protected",
    "model:builtin",
]


def command(*arguments):
    with redirect_stdout(io.StringIO()) as output:
        status = main([str(argument) for argument in arguments])
    assert status == 0, arguments
    return output.getvalue()


def sample(name, start_s, end_s):
    wave, rate_hz = soundfile.read(SAMPLES / f"{name}.ogg", dtype="float32", always_2d=True)
    return soxr.resample(wave.mean(1), rate_hz, RATE_HZ)[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]


def spoken(text):
    made = subprocess.run(["espeak-ng", "-s", "150", "--stdout", text], capture_output=True, check=True)
    wave, rate_hz = soundfile.read(io.BytesIO(made.stdout), dtype="float32")
    return 0.6 * soxr.resample(wave, rate_hz, RATE_HZ)


def record(path, wave, comment=None):
    path.parent.mkdir(parents=True, exist_ok=True)
    with soundfile.SoundFile(path, "w", RATE_HZ, 1) as file:
        if comment:
            file.comment = comment
        file.write(wave)
    return path


def write_recordings():
    record(DRIVE / "allowed" / "siren.wav", sample("siren", 0, 3), comment="Reel 7, take 2")
    record(DRIVE / "allowed" / "birds.flac", sample("birds", 0, 3))
    record(DRIVE / "allowed" / "guitar.ogg", sample("guitar", 0, 4))
    record(DRIVE / "protected" / "door.ogg", sample("knocking", 0, 4))
    record(DRIVE / "protected" / "interview.ogg", spoken("Please take me to the hospital this morning."))
    record(DRIVE / "field" / "street.ogg", sample("three-in-a-row", 0, 30))
    record(DRIVE / "field" / "ambulance.ogg", sample("siren", 3, 6))
    record(DRIVE / "field" / "removed.ogg", sample("guitar", 4, 7))
    (DRIVE / "field" / "broken.wav").write_text("This is no recording.\n")


def write_library(library):
    def at(name):
        return library.ids_at(DRIVE / name)

    captioner = Captioner("builtin", device="cpu", precision="float32")
    library.add(DRIVE)
    library.caption(captioner, at("protected/interview.ogg"), speech=True, speech_model="whisper-tiny")
    library.caption(captioner, at("field/ambulance.ogg"), style="label", beam_size=5)
    library.caption(captioner)
    library.add(record(DRIVE / "field" / "waiting.ogg", sample("birds", 3, 6)))

    library.edits.edit(at("field/removed.ogg"), caption="A chord is left to ring")
    library.remove(at("field/removed.ogg"))
    library.edits.edit(at("allowed/guitar.ogg"), reviewed=True)
    segments = [Segment(0, 4.5, "An ambulance passes", 1), Segment(4.5, 9, "A blackbird sings", 1)]
    library.edits.edit(at("field/street.ogg"), segments=segments)
    library.edits.edit(at("protected/door.ogg"), caption="Someone knocks at the café's oak door")
    library.edits.edit(at("protected/door.ogg"), tags=["Knock", "Door", "oak"])
    library.edits.edit(at("allowed/birds.flac"), caption="Wrens at dawn")
    library.edits.undo()

    library.permissions.set(DRIVE / "allowed", True)
    library.permissions.set(DRIVE / "protected", False)
    embedded = at("allowed/siren.wav") + at("allowed/birds.flac")
    copies = library.naming.plan(at("protected/door.ogg"), copy_to=ROOT / "copies", creator="AB")
    renames = library.naming.plan(at("allowed/guitar.ogg"), creator="AB", source="Reel7")
    assert list(library.embedding.apply(library.embedding.plan(embedded, replace=True))) == [None, None]
    assert list(library.naming.apply(copies)) == [None]
    assert list(library.naming.apply(renames)) == [None]
    assert library.export(at("field/street.ogg"), "srt", None) == []


def write_live_history(scratch):
    """The window keeps the lines that the command prints."""
    wave = np.concatenate([sample("siren", 0, 4), spoken("Thank you very much."), np.zeros(RATE_HZ)])
    source = record(scratch / "live.wav", wave)
    printed = command("live", "--input", source, "--speech-model", "whisper-tiny", "--format", "json")
    rows = [json.loads(row) for row in printed.splitlines()]
    lines = [Line(**row | {"time": datetime.fromisoformat(row["time"])}) for row in rows]
    history.keep(line for line in lines if line.final and line.text)


def write_taught_sound(scratch):
    takes = [record(scratch / f"take-{n}.wav", sample("knocking", n, n + 1.5)) for n in range(3)]
    command("alerts", "teach", "Back door", *takes)


def write_settings():
    Settings(
        model="builtin",
        device="cpu",
        beam_size=5,
        style="label",
        speech_model="whisper-tiny",
        language="en",
        translate=True,
        appearance="dark",
        microphone="USB Audio",
        alerts={"siren": "high", "dog": "low", "user:Back door": "normal", "word:hospital": "normal"},
        keep_history=True,
        overlay_shown=True,
        overlay_font="DejaVu Sans",
        overlay_size=30,
        overlay_text="#ffff00",
        overlay_background="#101010",
        overlay_opacity=75,
    ).save()


def describe(library):
    records = list(library.search())
    timelines = {record.name: library.timeline(record.id) for record in records}
    return {
        "root": str(ROOT),
        "records": {
            record.name: {name: getattr(record, name) for name in RECORD_ATTRIBUTES} for record in records
        },
        "timelines": {name: timeline.to_dict() for name, timeline in timelines.items() if timeline},
        "searches": {query: [record.name for record in library.search(query)] for query in QUERIES},
        "like": {
            record.name: [other.name for other in library.like(record.id, 3)]
            for record in records
            if timelines[record.name]
        },
        "json_export": [json.loads(row) for row in command("export", "--format", "json").splitlines()],
        "csv_export": command("export", "--format", "csv"),
        "history": history.as_text(history.recover()).splitlines(),
    }


if __name__ == "__main__":
    os.environ["ACT_CAPTIONER_HOME"] = str(HOME)
    ROOT.mkdir()
    try:
        command("models", "get", "whisper-tiny")
        write_recordings()
        write_live_history(ROOT / "scratch")
        write_taught_sound(ROOT / "scratch")
        write_settings()
        with Library() as library:
            write_library(library)
            expected = describe(library)
        (ROOT / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")
        shutil.rmtree(STORED, ignore_errors=True)
        shutil.copytree(ROOT, STORED, ignore=shutil.ignore_patterns("scratch", "speech", "downloads"))
    finally:
        shutil.rmtree(ROOT)
