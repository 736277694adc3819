"""Why a recording is not written to or renamed by default. Each has an option that overrides it."""

UNSURE = "the model is unsure of it, and nobody has reviewed it"
IN_MANIFEST = "a checksum manifest lists it"


def listed_in(manifest_name: str) -> str:
    return f"{IN_MANIFEST} ({manifest_name})"
