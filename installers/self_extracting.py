"""The Linux installer: a makeself archive that holds the app, compressed, and the zstd that unpacks it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from installers.runtime import run

SCRIPTS = Path(__file__).with_name("linux")
ZSTD_FILES = ("bin/zstd", "lib/libzstd.so.1", "lib/libz.so.1")
STAGING = "act-captioner.new"  # as in linux/install
ANONYMOUS = ("--owner=0", "--group=0", "--numeric-owner")


def pack(app: Path, installer: Path) -> None:
    """`app` has ZSTD_FILES and TERMS.txt. Some desktops lack zstd, and xz is much slower to unpack."""
    for name in ("act-captioner", "uninstall"):
        shutil.copy(SCRIPTS / name, app)
    with TemporaryDirectory(dir=app.parent) as scratch:
        staging = Path(scratch, "payload", STAGING)
        for name in ZSTD_FILES:
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(app / name, staging / name)
        shutil.copy(SCRIPTS / "install", staging)
        run("tar", *ANONYMOUS, "-I", "bin/zstd -12 -T0", "-cf", "app.tar.zst", "-C", app, ".", cwd=staging)
        shutil.copy(app / "TERMS.txt", scratch)
        run(
            *("makeself", "--quiet", "--tar-quietly", "--tar-extra", " ".join(ANONYMOUS), "--nocomp"),
            *("--nomd5", "--nocrc"),  # zstd has a checksum of its own
            *("--license", "TERMS.txt", "--target", "$HOME/.local/lib"),
            *("payload", installer.name, "ACT Captioner", f"./{STAGING}/install"),
            cwd=Path(scratch),  # makeself records its arguments
        )
        shutil.move(Path(scratch, installer.name), installer)
