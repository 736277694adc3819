import json
import os
import stat
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from act_core.live import history
from act_core.live.alerts.keys import AlertKey
from act_core.live.events import Line

FORMAT_1 = (
    '{"format_version": 1, "kind": "speech", "text": "Gr\\u00fc\\u00df Gott", "start": 1.0, '
    '"end": 2.5, "final": true, "uncertain": false, "language": "de", "alert": null, '
    '"id": "0a1b", "time": "2026-12-25T09:30:00.000+01:00"}\n'
)


def test_format_1_opens():
    history.transcripts_folder().mkdir()
    (history.transcripts_folder() / "2026-12-25.jsonl").write_text(FORMAT_1)
    assert history.as_text(history.load()) == "2026-12-25 09:30:00  Grüß Gott\n"


def test_a_line_keeps_its_speaker():
    history.append([Line("speech", "Hello.", speaker="Speaker 2")])
    assert history.load()[0].display_text == "Speaker 2: Hello."


def test_a_crash_loses_only_the_row_that_it_cut_short():
    partial = Line("speech", "Mind the", final=False)
    history.append([partial, Line("alert", "Doorbell"), replace(partial, text="Mind the step")])
    [file] = history.transcripts_folder().iterdir()
    file.write_bytes(file.read_bytes() + b'{"format_version": 1, "kind": "sou')
    history.append([Line("sound", "A dog barks")])
    assert [line.display_text for line in history.load()] == [
        "Mind the step",
        "ALERT: Doorbell",
        "[A dog barks]",
    ]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(FORMAT_1)), st.integers(0, 12), st.binary(max_size=6))
def test_a_damaged_row_never_hides_the_next(at, lost, junk):
    history.transcripts_folder().mkdir(exist_ok=True)
    row = FORMAT_1.encode()
    (history.transcripts_folder() / "a.jsonl").write_bytes(row[:at] + junk + row[at + lost :] + b"\n" + row)
    assert "Grüß Gott" in history.as_text(history.load())


@pytest.mark.parametrize(
    ("key", "stored"),
    [
        (AlertKey.builtin("doorbell"), "doorbell"),
        (AlertKey.taught("doorbell"), "user:doorbell"),
        (AlertKey.word("user:name"), "word:user:name"),
    ],
)
def test_an_alerts_key_is_stored_as_text_and_read_back(key, stored):
    history.append([Line("alert", "Doorbell", alert=key)])
    [file] = history.transcripts_folder().iterdir()
    assert json.loads(file.read_text())["alert"] == stored
    assert history.load()[0].alert == key


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's permissions")
def test_transcripts_are_private_even_in_a_folder_that_was_not():
    history.transcripts_folder().mkdir(0o755)
    history.append([Line("speech", "My PIN is")])
    [file] = history.transcripts_folder().iterdir()
    assert stat.S_IMODE(file.stat().st_mode) == 0o600
    assert stat.S_IMODE(file.parent.stat().st_mode) == 0o700
