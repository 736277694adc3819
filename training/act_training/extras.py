"""The packages of the `research` extra. Fine-tuning needs none of them."""

import sys
from importlib.util import find_spec

from act_training.errors import TrainingError


def missing(package: str) -> str | None:
    """What to do about it, if it is not installed."""
    if find_spec(package):
        return None
    if package == "gensim" and sys.version_info >= (3, 14):
        return "it needs gensim, which needs Python 3.13 or earlier"
    return f'it needs {package}: work in a clone of the project, and run pip install ".[research]" there'


def require(package: str, purpose: str) -> None:
    if reason := missing(package):
        raise TrainingError(f"{purpose} is unavailable: {reason}")
