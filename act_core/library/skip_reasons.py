"""Why a recording is not written to or renamed by default. Each reason has an option that overrides it.

A change's `skipped` is text for the user. These are that text with a type, which a caller can test.
"""

from pathlib import Path


class UnsureGuess(str):
    __slots__ = ()


class InManifest(str):
    __slots__ = ()


class HasOtherText(str):
    __slots__ = ()


HAS_OTHER_TEXT = HasOtherText("it already has text that someone else wrote")
UNSURE = UnsureGuess("the model is unsure of it, and nobody has reviewed it")


def listed_in(manifest: Path) -> InManifest:
    return InManifest(f"a checksum manifest lists it ({manifest.name})")
