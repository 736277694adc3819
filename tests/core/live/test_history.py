from dataclasses import replace

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from act_core.live import history
from act_core.live.events import Line

FORMAT_1 = (
    '{"format_version": 1, "kind": "speech", "text": "Gr\\u00fc\\u00df Gott", "start": 1.0, '
    '"end": 2.5, "final": true, "uncertain": false, "language": "de", "alert": null, '
    '"id": "0a1b", "time": "2026-12-25T09:30:00.000+01:00"}\n'
)


def test_format_1_opens():
    history.journal_folder().mkdir()
    (history.journal_folder() / "2026-12-25.jsonl").write_text(FORMAT_1)
    assert history.as_text(history.load()) == "2026-12-25 09:30:00  Grüß Gott\n"


def test_a_crash_costs_only_the_row_that_it_tore():
    partial = Line("speech", "Mind the", final=False)
    history.append([partial, Line("alert", "Doorbell"), replace(partial, text="Mind the step")])
    [journal] = history.journal_folder().iterdir()
    journal.write_bytes(journal.read_bytes() + b'{"format_version": 1, "kind": "sou')
    history.append([Line("sound", "A dog barks")])
    assert [line.shown for line in history.load()] == ["Mind the step", "ALERT: Doorbell", "[A dog barks]"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(FORMAT_1)), st.integers(0, 12), st.binary(max_size=6))
def test_a_damaged_row_never_hides_the_next(at, lost, junk):
    history.journal_folder().mkdir(exist_ok=True)
    row = FORMAT_1.encode()
    (history.journal_folder() / "a.jsonl").write_bytes(row[:at] + junk + row[at + lost :] + b"\n" + row)
    assert "Grüß Gott" in history.as_text(history.load())
