"""Say in a sentence what a sound is.

    from act_core import Captioner
    timeline = Captioner().caption("street.wav")
    print(timeline.caption)

The names in `__all__` are the public API (docs/python.md). Every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from act_core.errors import AudioError, CaptionerError, DeviceError, LibraryError, MetadataError, ModelError

if TYPE_CHECKING:
    from act_core.captioner import Captioner
    from act_core.captioning.features import Features
    from act_core.library.library import Library
    from act_core.timeline import Failure, Segment, Timeline

__all__ = [
    "AudioError",
    "Captioner",
    "CaptionerError",
    "DeviceError",
    "Failure",
    "Features",
    "Library",
    "LibraryError",
    "MetadataError",
    "ModelError",
    "Segment",
    "Timeline",
]

# Imported on first use: torch takes seconds, which `--help` and the window's first frame cannot spare.
_LAZY = {
    "Captioner": "act_core.captioner",
    "Failure": "act_core.timeline",
    "Features": "act_core.captioning.features",
    "Library": "act_core.library.library",
    "Segment": "act_core.timeline",
    "Timeline": "act_core.timeline",
}


def __getattr__(name: str) -> object:
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LAZY[name]), name)
