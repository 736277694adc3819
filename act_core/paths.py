"""Where the app keeps what it stores. docs/storage.md lists the contents."""

import os
from pathlib import Path

import platformdirs


def home() -> Path:
    chosen = os.environ.get("ACT_CAPTIONER_HOME")
    return (
        Path(chosen).expanduser() if chosen else platformdirs.user_data_path("act-captioner", appauthor=False)
    )
