"""Whisper on a pretended GPU, whose errors have CTranslate2's type and wording."""

from types import SimpleNamespace

import numpy as np
import pytest

from act_core.runtime import cublas
from act_core.speech import whisper
from act_core.speech.whisper import Whisper

WAVE = np.zeros(16_000, np.float32)


@pytest.fixture
def gpu(monkeypatch, tmp_path):
    """Set its `error` to make it fail."""
    gpu = SimpleNamespace(error=None)

    class Runtime:
        def __init__(self, folder, device, **_):
            self.device = device

        def features_of(self, wave):
            return wave

        def encode(self, features):
            if self.device == "cuda" and gpu.error:
                raise RuntimeError(gpu.error)

        def detect_language(self, features):
            self.encode(features)
            return "en", 1, [("en", 1)]

    (tmp_path / "tokenizer.json").touch()
    monkeypatch.setattr(whisper, "_Runtime", Runtime)
    monkeypatch.setattr(whisper, "load_cublas", lambda: None)
    return gpu


def test_a_gpu_that_works_is_used(gpu, tmp_path):
    assert Whisper(tmp_path, "cuda").device == "cuda"


def test_a_gpu_that_fails_at_the_start_is_left_with_a_warning(gpu, tmp_path):
    gpu.error = "CUDA failed with error no kernel image is available for execution on the device"
    assert "no kernel image" in Whisper(tmp_path, "cuda").warnings[0]


def test_the_cpu_takes_over_in_mid_job(gpu, tmp_path):
    warnings = []
    model = Whisper(tmp_path, "cuda", warnings=warnings)
    gpu.error = "cuBLAS failed with status CUBLAS_STATUS_EXECUTION_FAILED"
    assert model.language_probabilities(WAVE) == {"en": 1}
    assert warnings == [f"Whisper runs on the CPU, since it could not use the GPU ({gpu.error})"]


def test_a_missing_cublas_is_named_with_the_package_that_adds_it(gpu, tmp_path, monkeypatch):
    monkeypatch.setattr(whisper, "load_cublas", cublas.load_cublas)
    monkeypatch.setattr(cublas, "LIBRARY", "no-such-library")
    assert "pip install nvidia-cublas-cu12" in Whisper(tmp_path, "cuda").warnings[0]


def test_the_cublas_of_a_pip_package_is_loaded_by_its_path(tmp_path, monkeypatch):
    listing = tmp_path / "nvidia_cublas_cu12-12.9.dist-info"
    library = tmp_path / "nvidia" / cublas.LIBRARY
    for file in (listing / "METADATA", library):
        file.parent.mkdir()
        file.touch()
    (listing / "RECORD").write_text(f"nvidia/{cublas.LIBRARY},,\n")
    loaded = []
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(cublas.ctypes, "CDLL", lambda path, **_: loaded.append(path))
    cublas.load_cublas()
    assert loaded == [str(library)]
