"""Where the files that ship with the app lie."""

from pathlib import Path

_ROOT = Path(__file__).parent

ALERT_HEAD = _ROOT / "alerts.safetensors"
BUILTIN_MODEL = _ROOT / "builtin"
CLASS_TABLE = _ROOT / "tables" / "audioset.tsv"
ICON = _ROOT / "icon.svg"
SAMPLES = _ROOT / "samples"
SEARCH_HEAD = _ROOT / "search.safetensors"
UCS_MAPPING = _ROOT / "tables" / "audioset_to_ucs.tsv"
UCS_SYNONYMS = _ROOT / "tables" / "ucs_synonyms.tsv"
UCS_TABLE = _ROOT / "tables" / "ucs.tsv"
UCS_WORDS = _ROOT / "tables" / "ucs_words.tsv"


def read_rows(table: Path) -> list[list[str]]:
    lines = table.read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if not line.startswith("#")]


def sample_sounds() -> list[Path]:
    return sorted(SAMPLES.glob("*.ogg"))
