"""Derive the tables of AudioSet's classes with their ancestors, and of the Universal Category System.

python scripts/derive_tables.py FOLDER CATEGORIES_CSV    (the folder holds classes.csv and ontology.json)
"""

import csv
import json
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from act_resources import CLASS_TABLE, UCS_TABLE

CREDIT = "# Derived from the AudioSet ontology (Gemmeke and others, Google), CC BY-SA 4.0."
UCS_CREDIT = "# Derived from the Universal Category System 8.2.1 (universalcategorysystem.com), CC0."


def derive_classes(folder: Path) -> None:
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


def derive_categories(table: Path) -> None:
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = [f"{row['CatID']}\t{row['Category']}\t{row['SubCategory']}" for row in csv.DictReader(file)]
    UCS_TABLE.write_text("\n".join([UCS_CREDIT, *rows, ""]), encoding="utf-8")


if __name__ == "__main__":
    derive_classes(Path(sys.argv[1]))
    derive_categories(Path(sys.argv[2]))
