"""Where the files that ship with the app lie."""

from pathlib import Path

_ROOT = Path(__file__).parent

BUILTIN_MODEL = _ROOT / "builtin"
CLASS_TABLE = _ROOT / "tables" / "audioset.tsv"
ICON = _ROOT / "icon.svg"
SAMPLES = _ROOT / "samples"


def sample_sounds() -> list[Path]:
    return sorted(SAMPLES.glob("*.ogg"))
