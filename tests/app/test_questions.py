"""Who is asked before a recording is changed: a person at a terminal, and not a script."""

import os
import sys
from pathlib import Path

import pytest


@pytest.fixture
def typed(monkeypatch):
    """Types into a terminal that is the standard input."""
    keyboard, terminal = pytest.importorskip("pty", reason="Windows has no pseudo-terminals").openpty()
    with os.fdopen(keyboard, "wb", buffering=0) as keys, os.fdopen(terminal) as stdin:
        monkeypatch.setattr(sys, "stdin", stdin)
        yield keys.write


@pytest.fixture
def is_embedded(cli, library, drive):
    def embed():
        before = (drive / "dog.wav").read_bytes()
        cli("embed", drive / "dog.wav", "--write")
        return (drive / "dog.wav").read_bytes() != before

    return embed


def test_a_yes_at_a_terminal_lets_a_file_be_changed(typed, is_embedded):
    typed(b"Yes\n")
    assert is_embedded()


@pytest.mark.parametrize("keys", [b"n\n", b"\n", b"\x04"], ids=["no", "return", "ctrl-d"])
def test_any_other_answer_leaves_it_alone(typed, is_embedded, keys):
    typed(keys)
    assert not is_embedded()


def test_a_script_that_reads_from_the_null_device_is_not_asked(is_embedded, monkeypatch):
    with Path(os.devnull).open() as nothing:
        monkeypatch.setattr(sys, "stdin", nothing)
        assert is_embedded()
