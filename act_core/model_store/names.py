"""Names that cannot be a folder's on every system that a model may be copied to."""

from act_core.errors import ModelError

LONGEST_BYTES = 255


def is_portable_name(name: str) -> bool:
    """False for `CON`, `nul.v2`, `COM1`, a name that ends in a dot, and the like, on every system."""
    from pathvalidate import is_valid_filename

    # Windows ignores an extension, and spaces before it, when it looks for a device's name.
    stem = name.partition(".")[0].rstrip(" ")
    return all(is_valid_filename(part, platform="universal", max_len=LONGEST_BYTES) for part in (name, stem))


def require_portable_name(name: str) -> None:
    if not is_portable_name(name):
        raise ModelError(f"{name!r} cannot name a model, since Windows cannot give a folder that name")
