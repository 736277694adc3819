"""The errors that users see. Each message names what failed and why."""


class CaptionerError(Exception):
    """The base of every error that the window and the command line show as a plain message."""


class AudioError(CaptionerError):
    """A recording that cannot be read."""


class ModelError(CaptionerError):
    """A model that cannot be found, loaded, converted or fetched."""


class DeviceError(CaptionerError):
    """A GPU, microphone or loudspeaker that cannot be used."""


class LibraryError(CaptionerError):
    """A library that cannot be opened, written or restored."""


class MetadataError(CaptionerError):
    """A recording whose text cannot be read or written."""


def cause_of(error: Exception) -> str:
    """An error's reason, without the number and path that `OSError` wraps it in."""
    return str(getattr(error, "strerror", None) or error).strip().rstrip(".")


def unexpected(error: BaseException) -> str:
    """The message for a bug in the app. The traceback goes to the log."""
    return f"an unexpected error stopped this ({type(error).__name__}: {error})"
