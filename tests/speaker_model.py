"""Resemblyzer's weights, from its makers' package. `scripts/environment.py` installs it."""

from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

import pytest


def makers_weights():
    try:
        return Path(distribution("resemblyzer").locate_file("resemblyzer/pretrained.pt"))
    except PackageNotFoundError:
        pytest.skip("Resemblyzer is not installed: pip install --no-deps resemblyzer")
