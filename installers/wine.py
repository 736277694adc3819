"""Run Windows' Python on this checkout, under Wine: python3 -m installers.wine -m pytest tests/core.

The first run sets up build/wine. Delete that folder to take up new dependencies.
"""

import os
import shutil
import sys
from pathlib import Path

from installers.runtime import ROOT, WINDOWS, make_runtime, run

FOLDER = (ROOT / "build/wine").resolve()
FONT = "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"
ENVIRONMENT = {
    "WINEPREFIX": str(FOLDER / "prefix"),
    # Wine's C runtime lacks functions that the wheels call. The other two would ask to be downloaded.
    "WINEDLLOVERRIDES": "ucrtbase=n,b;mscoree,mshtml=",
    "KMP_AFFINITY": "disabled",  # Intel's OpenMP asks for a map of processors that Wine does not give
}
_UI_SETTINGS_KEY = (
    r"HKLM\Software\Microsoft\WindowsRuntime\ActivatableClassId\Windows.UI.ViewManagement.UISettings"
)


def make_prefix(prefix: Path) -> None:
    """An empty Windows 10, with a font, and a library that fills Wine 8's gaps."""
    prefix.parent.mkdir(parents=True, exist_ok=True)
    os.environ["WINEPREFIX"] = str(prefix)
    run("wine", "winecfg", "-v", "win10")
    shutil.copy(FONT, prefix / "drive_c/windows/Fonts")
    library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, Path(__file__).with_name("wine_gaps.c"))
    run("wine", "reg", "add", _UI_SETTINGS_KEY, "/f", "/v", "DllPath", "/d", library.name)


def main() -> None:
    os.environ.update(ENVIRONMENT)
    os.environ.setdefault("WINEDEBUG", "-all")
    runtime = FOLDER / "python"
    checkout = runtime / WINDOWS.site_packages / "checkout.pth"
    if not checkout.exists():
        make_prefix(FOLDER / "prefix")
        make_runtime(WINDOWS, runtime, extra="dev")
    sources = (ROOT, ROOT / "training", ROOT / "resources")
    checkout.write_text("".join(f"Z:{source}\n" for source in sources), encoding="utf-8")
    os.environ.pop("PYTHONPATH", None)  # Windows would misread its colons
    os.execvp("wine", ["wine", str(runtime / "python.exe"), *sys.argv[1:]])


if __name__ == "__main__":
    main()
