"""Whisper models for tests, kept between runs in the user's cache folder. It can be deleted."""

import hashlib
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

from act_core import ModelError
from act_core.model_store.download import download_whisper
from act_core.model_store.whispers import find_whisper

CACHE = platformdirs.user_cache_path("act-captioner-tests", appauthor=False)


def hub_folder(name):
    """One of OpenAI's models, as the model hub lays it out."""
    folder = CACHE / "hub" / name
    with _fetching():
        if not folder.exists():
            partial = folder.with_suffix(".partial")
            download_whisper(f"openai/{name}", partial, lambda *_: None)
            partial.rename(folder)
    return folder


def converted_whisper(model):
    """The converted folder of a model given by name or folder. A changed converter converts it again."""
    converter = Path(find_spec("act_core.model_store.import_whisper").origin)
    version = hashlib.sha256(converter.read_bytes()).hexdigest()[:16]
    with _fetching(), pytest.MonkeyPatch.context() as patch:
        patch.setenv("ACT_CAPTIONER_HOME", str(CACHE / "converted" / version))
        return str(find_whisper(model))


@contextmanager
def _fetching():
    """Lets one run at a time write to the cache, and skips the test if the hub is out of reach."""
    with FileLock(CACHE / "whisper.lock"):
        try:
            yield
        except ModelError as error:
            if "could not be fetched" not in str(error):
                raise
            pytest.skip(f"the model hub cannot be reached: {error}")
