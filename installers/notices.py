"""What an installer tells its user: the terms of use, and what it bundles under which licences."""

import json
import re
import shutil
from collections.abc import Iterator
from importlib.metadata import Distribution, distributions
from pathlib import Path
from typing import NamedTuple

from installers.runtime import ROOT

MODEL_CARD = ROOT / "resources/act_resources/builtin/README.md"
COMMON_LICENCES = Path(__file__).with_name("licences")  # for the wheels that come without theirs
_LONGEST_LICENCE_NAME = 100  # some packages put the whole text in that field


class Package(NamedTuple):
    name: str
    version: str
    licence: str


def terms() -> str:
    """As plain text. The weights' terms are the model card's own words."""
    section = MODEL_CARD.read_text(encoding="utf-8").partition("\n## Terms\n")[2].partition("\n## ")[0]
    prose, _, table = re.sub(r"[*`]", "", section).partition("\n|")
    rows = (map(str.strip, line.strip("|").split("|")) for line in table.strip().splitlines()[2:])
    return _template("terms.txt").format(
        weights=" ".join(prose.split()),
        sources="\n".join(f"- {data} ({makers}): {licence}" for data, makers, licence in rows),
        licence=(ROOT / "LICENSE").read_text(encoding="utf-8").strip(),
    )


def write_notices(runtime: Path, site_packages: Path) -> None:
    """Write TERMS.txt, BUNDLED.txt and licences/. conda's records go: they name the builder's folders."""
    wheels = sorted(map(_wheel_package, distributions(path=[str(site_packages)])), key=_by_name)
    conda_packages = sorted(_conda_packages(runtime), key=_by_name)
    in_wheels = {package.name.casefold() for package in wheels}
    bundled = _template("bundled.txt").format(
        wheels=_listing(wheels),
        conda_packages=_listing([package for package in conda_packages if package.name not in in_wheels]),
        libraries="\n".join(_native_libraries(site_packages)),
    )
    (runtime / "BUNDLED.txt").write_text(bundled, encoding="utf-8")
    (runtime / "TERMS.txt").write_text(terms(), encoding="utf-8")
    shutil.copytree(COMMON_LICENCES, runtime / "licences/common")
    shutil.rmtree(runtime / "conda-meta")
    for origin in site_packages.glob("*.dist-info/direct_url.json"):
        origin.unlink()


def _wheel_package(distribution: Distribution) -> Package:
    fields = distribution.metadata.json
    classified = [
        line.rpartition(" :: ")[2] for line in fields.get("classifier", ()) if line.startswith("License ::")
    ]
    stated = str(fields.get("license_expression") or fields.get("license", ""))
    is_name = 0 < len(stated) < _LONGEST_LICENCE_NAME
    licence = stated if is_name else ", ".join(classified) or "see its .dist-info folder"
    return Package(distribution.name, distribution.version, licence)


def _conda_packages(runtime: Path) -> Iterator[Package]:
    """Those that have a file left. It also copies their licences' texts, which conda does not install."""
    for path in runtime.glob("conda-meta/*.json"):
        record = json.loads(path.read_bytes())
        if not any((runtime / name).exists() for name in record["files"]):
            continue
        texts = Path(record["extracted_package_dir"], "info/licenses")
        if texts.is_dir():
            shutil.copytree(texts, runtime / "licences" / record["name"])
        yield Package(record["name"], record["version"], record["license"])


def _native_libraries(site_packages: Path) -> Iterator[str]:
    for folder in sorted([*site_packages.glob("*.libs"), *site_packages.glob("*/.dylibs")]):
        names = sorted({re.split(r"[-.]", library.name)[0] for library in folder.iterdir()} - {""})
        yield f"{folder.relative_to(site_packages)}: {', '.join(names)}"


def _by_name(package: Package) -> str:
    return package.name.casefold()


def _listing(packages: list[Package]) -> str:
    return "\n".join(f"{name:24} {version:16} {licence}" for name, version, licence in packages)


def _template(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
