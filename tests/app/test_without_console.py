"""Windows' pythonw, which the Start menu runs, has no standard output."""

import sys

from act_app.cli.main import main


def test_a_command_succeeds_with_nowhere_to_print(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["alerts", "list"]) == 0
