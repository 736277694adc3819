"""Derive the table of AudioSet's classes and their ancestors from AudioSet's class list and ontology.

python scripts/derive_tables.py FOLDER    (which holds classes.csv and ontology.json)
"""

import csv
import json
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from act_resources import CLASS_TABLE

CREDIT = "# Derived from the AudioSet ontology (Gemmeke and others, Google), CC BY-SA 4.0."


def main(folder: Path) -> None:
    with (folder / "classes.csv").open(encoding="utf-8", newline="") as file:
        names = {row["mid"]: row["display_name"] for row in csv.DictReader(file)}
    parents = defaultdict(list)
    for node in json.loads((folder / "ontology.json").read_text(encoding="utf-8")):
        for child in node["child_ids"]:
            parents[child].append(node["id"])

    @cache
    def implied(mid: str) -> frozenset[str]:
        # Only ancestors on every path are certain: a hiss is a cat, a snake or steam, so it implies none.
        paths = [implied(parent) | {parent} for parent in parents[mid]]
        return frozenset.intersection(*paths) if paths else frozenset()

    rows = [f"{mid}\t{name}\t{','.join(sorted(implied(mid) & names.keys()))}" for mid, name in names.items()]
    CLASS_TABLE.write_text("\n".join([CREDIT, *rows, ""]), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
