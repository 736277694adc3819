"""Build the wheel and use it from outside the checkout: .venv/bin/python scripts/check_wheel.py [--git].

It is installed into a new environment that borrows this one's libraries. With --git, pip builds it from HEAD.
"""

import os
import subprocess
import sys
import sysconfig
import tempfile
import venv
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WINDOW = """
import sys
from PySide6.QtCore import QTimer
import act_core
from act_app.window.launch import begin, open_window

assert act_core.__file__.startswith(sys.prefix), act_core.__file__
app, window = open_window()
begin(window, sys.argv[1:])

def close_once_captioned():
    if caption := window.sounds.inspector.editor.toPlainText():
        print(caption)
        window.close()

timer = QTimer(interval=100)
timer.timeout.connect(close_once_captioned)
timer.start()
app.exec()
"""


def main(folder: Path) -> None:
    def run(*command: str | Path) -> str:
        return subprocess.check_output(command, cwd=folder, env=environment, text=True, timeout=300)

    environment = os.environ | {"ACT_CAPTIONER_HOME": str(folder / "home"), "PYTHONPATH": ""}
    environment.setdefault("QT_QPA_PLATFORM", "offscreen")
    paths = sysconfig.get_paths("venv", {"base": str(folder / "env"), "platbase": str(folder / "env")})
    venv.create(folder / "env")
    python = Path(paths["scripts"], Path(sys.executable).name)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    package = f"git+{ROOT.as_uri()}"
    if "--git" not in sys.argv:
        run(*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT)
        [package] = map(str, folder.glob("*.whl"))
        if strays := [name for name in zipfile.ZipFile(package).namelist() if not name.startswith("act_")]:
            sys.exit(f"The wheel holds {strays[0]}, which is not ours to install.")
    run(*pip, "--python", python, "install", "--no-deps", package)
    Path(paths["purelib"], "libraries.pth").write_text(sysconfig.get_path("purelib"))

    sample = Path(paths["purelib"], "act_resources/samples/siren.ogg")
    command = Path(paths["scripts"], "act-captioner")
    uses = {
        "caption": run(command, "caption", sample).rpartition(": ")[2],
        "live": run(command, "live", "--input", sample),
        "the window": run(python, "-c", WINDOW, sample),
    }
    for name, output in uses.items():
        if "siren" not in output:
            sys.exit(f"Installed, {name} did not caption the siren: {output!r}")
    print(f"Installed from {Path(package).name}, it works: {', '.join(uses)}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch).resolve())
