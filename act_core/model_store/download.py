"""The only code that touches the network, and only when the user asks for a model."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.runtime.process import disable_telemetry

ByteProgress = Callable[[int, int], object]  # bytes fetched, and bytes in all
LARGE_BYTES = 10_000_000


@dataclass(frozen=True)
class Release:
    url: str
    size: int
    sha256: str


def download(release: Release, progress: ByteProgress) -> bytes:
    import http.client
    import urllib.error
    import urllib.request

    data = bytearray()
    try:
        progress(0, release.size)
        with urllib.request.urlopen(release.url, timeout=15) as response:
            while len(data) <= release.size and (block := response.read1(1 << 16)):
                data += block
                progress(min(len(data), release.size), release.size)
    except urllib.error.HTTPError as error:
        raise ModelError(f"{release.url}: the server answered {error.code} ({error.reason})") from error
    except (OSError, http.client.HTTPException) as error:
        reason = getattr(error, "reason", error)
        cause = cause_of(reason) if isinstance(reason, Exception) else reason
        raise ModelError(f"{release.url} could not be reached; you seem to be offline ({cause})") from error
    if len(data) < release.size:
        raise ModelError(
            f"{release.url}: the download broke off after {len(data):,} of {release.size:,} bytes"
        )
    if hashlib.sha256(data).hexdigest() != release.sha256:
        raise ModelError(f"{release.url}: the download does not match its checksum, so it was not installed")
    return bytes(data)


def download_from_hub(repository: str, folder: Path) -> None:
    disable_telemetry()
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with staged(folder) as partial:
            # The config comes first, so that naming someone else's kind of model does not fetch gigabytes.
            config = Path(hf_hub_download(repository, "config.json", local_dir=partial))
            if b'"tagger"' not in config.read_bytes():
                raise ValueError("it is not a model for ACT Captioner")
            snapshot_download(
                repository, local_dir=partial, allow_patterns=["*.json", "*.safetensors", "*.md"]
            )
    except Exception as error:  # the hub's client raises its transport's errors, which vary by release
        cause = cause_of(error).partition("\n")[0]
        raise ModelError(
            f"{repository} is no folder, and could not be fetched from the model hub: {cause}"
        ) from error


def download_whisper(repository: str, folder: Path, progress: ByteProgress) -> None:
    """Only what conversion reads.

    Files that arrived whole stay for the next try. Raising from `progress` cancels.
    """
    disable_telemetry()
    from huggingface_hub import errors, hf_hub_download
    from tqdm import tqdm

    stopped: list[BaseException] = []

    class Bar(tqdm):  # type: ignore[type-arg]
        def __init__(self, **facts: Any) -> None:
            super().__init__(total=facts.get("total"), initial=facts.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            try:
                if (self.total or 0) > LARGE_BYTES:
                    progress(int(self.n), int(self.total or 0))
            except Exception as error:
                stopped.append(error)
                raise

    def fetch(name: str) -> Path:
        return Path(hf_hub_download(repository, name, local_dir=folder, tqdm_class=Bar))

    try:
        if b'"whisper"' not in fetch("config.json").read_bytes():
            raise ValueError("it is not a Whisper model")
        for name in ("generation_config.json", "preprocessor_config.json", "tokenizer.json"):
            fetch(name)
        try:
            fetch("model.safetensors")
        except errors.RemoteEntryNotFoundError:
            for name in set(
                json.loads(fetch("model.safetensors.index.json").read_bytes())["weight_map"].values()
            ):
                fetch(name)
    except Exception as error:
        if stopped:
            raise stopped[0] from None
        cause = cause_of(error).partition("\n")[0]
        raise ModelError(
            f"{repository} could not be fetched from the model hub: {cause}. Try again"
        ) from error
