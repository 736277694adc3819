"""The only code that touches the network, and only when the user asks for a model.

A download calls `progress` on the caller's thread, several times a second even while the network stalls.
Raising from `progress` cancels it.
"""

import hashlib
import json
import ssl
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from typing import Any, BinaryIO, TypeVar

from act_core.atomic import staged
from act_core.errors import ModelError, cause_of
from act_core.runtime.process import disable_telemetry

ByteProgress = Callable[[int, int], object]  # bytes fetched, and bytes in all (0 until that is known)
Result = TypeVar("Result")

POLL_S = 0.1
TIMEOUT_S = 15
BLOCK_BYTES = 1 << 16
WHISPER_SETTINGS = ("generation_config.json", "preprocessor_config.json", "tokenizer.json")

_hub_lock = Lock()


@dataclass(frozen=True)
class Release:
    url: str
    size: int
    sha256: str


class _Cancelled(Exception):
    pass


def download(release: Release, progress: ByteProgress) -> bytes:
    data = _run_cancellable(partial(_read_release, release), progress, total=release.size)
    if len(data) < release.size:
        raise ModelError(
            f"{release.url}: the download broke off after {len(data):,} of {release.size:,} bytes"
        )
    if hashlib.sha256(data).hexdigest() != release.sha256:
        raise ModelError(f"{release.url}: the download does not match its checksum, so it was not installed")
    return data


def download_whisper(repository: str, folder: Path, progress: ByteProgress) -> None:
    """Fetch the files that conversion reads. Those that arrived whole are kept for the next try."""
    _download_into(folder, repository, partial(_fetch_whisper, repository, folder), progress)


def download_files(
    repository: str,
    choose: Callable[[list[str]], Iterable[str]],
    folder: Path,
    progress: ByteProgress,
    revision: str | None = None,
) -> None:
    """Fetch those of a repository's files that `choose` picks from its list."""

    def transfer(report: ByteProgress) -> None:
        from huggingface_hub import list_repo_files

        names = choose(list_repo_files(repository, revision=revision))
        files = _HubFiles(repository, folder, revision)
        files.fetch_all({name: files.size_of(name) for name in names}, report)

    _download_into(folder, repository, transfer, progress)


def download_from_hub(repository: str, folder: Path) -> None:
    """Fetch one of this app's own models."""
    disable_telemetry()
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with staged(folder) as unfinished:
            # The config comes first, so that naming someone else's kind of model does not fetch gigabytes.
            config = Path(hf_hub_download(repository, "config.json", local_dir=unfinished))
            if b'"tagger"' not in config.read_bytes():
                raise ValueError("it is not a model for ACT Captioner")
            snapshot_download(
                repository, local_dir=unfinished, allow_patterns=["*.json", "*.safetensors", "*.md"]
            )
    except Exception as error:  # the hub's client raises its transport's errors, which vary by release
        raise ModelError(
            f"{repository} is no folder, and could not be fetched from the model hub: {_hub_problem(error)}"
        ) from error


def _run_cancellable(
    transfer: Callable[[ByteProgress], Result], progress: ByteProgress, total: int = 0
) -> Result:
    """A blocked socket cannot be interrupted, so `transfer` runs on a thread that nothing waits for."""
    updates = SimpleQueue[tuple[int, int] | None]()
    outcome = Future[Result]()
    cancelled = Event()

    def report(done: int, total: int) -> None:
        if cancelled.is_set():
            raise _Cancelled
        updates.put((done, total))

    def run() -> None:
        try:
            outcome.set_result(transfer(report))
        except Exception as error:
            outcome.set_exception(error)
        updates.put(None)

    done = 0
    progress(done, total)
    Thread(target=run, name="act-download", daemon=True).start()
    try:
        while True:
            with suppress(Empty):
                update = updates.get(timeout=POLL_S)
                if update is None:
                    return outcome.result()
                fetched, total = update
                done = max(done, fetched)  # a retry may start a file again
            progress(done, total)
    finally:
        cancelled.set()


def _read_release(release: Release, report: ByteProgress) -> bytes:
    import http.client
    import urllib.error
    import urllib.request

    import truststore

    data = bytearray()
    try:
        system_trust = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        with urllib.request.urlopen(release.url, timeout=TIMEOUT_S, context=system_trust) as response:
            while len(data) <= release.size and (block := response.read1(BLOCK_BYTES)):
                data += block
                report(min(len(data), release.size), release.size)
    except urllib.error.HTTPError as error:
        raise ModelError(f"{release.url}: the server answered {error.code} ({error.reason})") from error
    except (OSError, http.client.HTTPException) as error:
        if problem := _certificate_problem(error):
            raise ModelError(f"{release.url}: {problem}") from error
        reason = getattr(error, "reason", error)
        cause = cause_of(reason) if isinstance(reason, Exception) else reason
        raise ModelError(f"{release.url} could not be reached; you seem to be offline ({cause})") from error
    return bytes(data)


def _download_into(
    folder: Path, repository: str, transfer: Callable[[ByteProgress], None], progress: ByteProgress
) -> None:
    open_files = ExitStack()

    def explained(report: ByteProgress) -> None:
        disable_telemetry()
        try:
            with _cancellable_hub(open_files):
                transfer(report)
        except Exception as error:  # the hub's client raises its transport's errors, which vary by release
            raise ModelError(
                f"{repository} could not be fetched from the model hub: {_hub_problem(error)}. Try again"
            ) from error

    try:
        _run_cancellable(explained, progress)
    finally:
        # The hub's client never resumes these, and cannot remove them if the program ends first.
        with suppress(OSError):  # as when the disk is full
            open_files.close()  # or Windows would not delete them
        for unfinished in folder.rglob("*.incomplete"):
            with suppress(OSError):
                unfinished.unlink()


@dataclass(frozen=True)
class _HubFiles:
    repository: str
    folder: Path
    revision: str | None = None

    def fetch(self, name: str, on_bytes: Callable[[int], object]) -> Path:
        on_bytes(0)
        return Path(self._download(name, tqdm_class=byte_counter(on_bytes)))

    def size_of(self, name: str) -> int:
        return self._download(name, dry_run=True).file_size or 0

    def fetch_all(self, sizes: dict[str, int], report: ByteProgress) -> None:
        total = sum(sizes.values())

        def report_file(earlier: int, count: int) -> None:
            report(min(earlier + count, total), total)

        done = 0
        for name, size in sizes.items():
            self.fetch(name, partial(report_file, done))
            done += size
        report(total, total)

    def _download(self, name: str, **options: Any) -> Any:
        from huggingface_hub import hf_hub_download

        return hf_hub_download(
            self.repository, name, revision=self.revision, local_dir=self.folder, **options
        )


def _fetch_whisper(repository: str, folder: Path, report: ByteProgress) -> None:
    from huggingface_hub import errors

    files = _HubFiles(repository, folder)

    def read(name: str) -> bytes:
        return files.fetch(name, lambda _: report(0, 0)).read_bytes()

    if b'"whisper"' not in read("config.json"):
        raise ValueError("it is not a Whisper model")
    for name in WHISPER_SETTINGS:
        read(name)
    try:
        sizes = {"model.safetensors": files.size_of("model.safetensors")}
    except errors.RemoteEntryNotFoundError:
        index = json.loads(read("model.safetensors.index.json"))
        sizes = {name: files.size_of(name) for name in sorted(set(index["weight_map"].values()))}
    files.fetch_all(sizes, report)


@contextmanager
def _cancellable_hub(open_files: ExitStack) -> Iterator[None]:
    """Have the hub's client put the files that it writes in `open_files`, and use plain HTTP.

    `hf_xet` ignores a callback that raises to stop it.
    """
    from huggingface_hub import constants, file_download

    def get(url: str, temp_file: BinaryIO, **options: Any) -> None:
        http_get(url, open_files.enter_context(temp_file), **options)

    with _hub_lock:
        was_disabled, http_get = constants.HF_HUB_DISABLE_XET, file_download.http_get
        constants.HF_HUB_DISABLE_XET, file_download.http_get = True, get
        try:
            yield
        finally:
            constants.HF_HUB_DISABLE_XET, file_download.http_get = was_disabled, http_get


def byte_counter(on_bytes: Callable[[int], object]) -> type[Any]:
    """A progress bar for the hub's client, which draws nothing and passes on its count."""
    from tqdm import tqdm

    class ByteCounter(tqdm):  # type: ignore[type-arg]
        def __init__(self, **settings: Any) -> None:
            super().__init__(initial=settings.get("initial", 0), disable=True)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            on_bytes(int(self.n))

    return ByteCounter


def _hub_problem(error: Exception) -> str:
    return _certificate_problem(error) or cause_of(error).partition("\n")[0]


def _certificate_problem(error: BaseException | None) -> str | None:
    """HTTP clients wrap a certificate failure in their own errors, which speak of the connection."""
    while error is not None:
        if isinstance(error, ssl.SSLCertVerificationError):
            reason = getattr(error, "verify_message", None) or cause_of(error)
            return (
                f"this computer does not trust the server's certificate ({reason}). "
                "Check the computer's date, and any proxy or antivirus program that inspects HTTPS"
            )
        error = error.__cause__ or error.__context__
    return None
