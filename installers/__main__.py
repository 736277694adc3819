"""Build an installer into dist/: python3 -m installers windows|linux|macos."""

import argparse
import plistlib
import shutil
import sys
from pathlib import Path

from act_app import __version__
from installers.notices import write_notices
from installers.runtime import (
    LINUX,
    MACOS,
    OLDEST_MACOS,
    ROOT,
    WINDOWS,
    Platform,
    files_naming,
    install,
    make_runtime,
    run,
)
from installers.self_extracting import pack

HERE = Path(__file__).parent
BUILD = (ROOT / "build/installers").resolve()
DIST = (ROOT / "dist").resolve()
MOST_MB = 500


def windows() -> Path:
    installer = DIST / f"ACT-Captioner-{__version__}-windows-x64.exe"
    app = _make_app(WINDOWS, BUILD / "windows")
    shutil.copy(HERE / "icon.ico", app)
    run(
        "makensis",
        "-V2",
        f"-DAPP={app}",
        f"-DVERSION={__version__}",
        f"-DOUT={installer}",
        HERE / "windows.nsi",
    )
    return installer


def linux() -> Path:
    installer = DIST / f"ACT-Captioner-{__version__}-linux-x64.run"
    app = _make_app(LINUX, BUILD / "linux/act-captioner")
    pack(app, installer)
    return installer


def macos() -> Path:
    installer = DIST / f"ACT-Captioner-{__version__}-macos-arm64.dmg"
    bundle = BUILD / "macos/ACT Captioner.app"
    app = _make_app(MACOS, bundle / "Contents/Resources")
    torch = f"{MACOS.site_packages}/torch"  # relative, since compiled files record it
    run(app / "bin/python", "-B", "-m", "compileall", "-q", "-j0", torch, cwd=app)
    shutil.copy(HERE / "icon.icns", app)
    shutil.copytree(HERE / "macos", bundle / "Contents/MacOS", dirs_exist_ok=True)
    properties = {
        "CFBundleExecutable": "act-captioner",
        "CFBundleIconFile": "icon.icns",
        "CFBundleIdentifier": "act-captioner",
        "CFBundleName": "ACT Captioner",
        "CFBundlePackageType": "APPL",
        "CFBundleShortVersionString": __version__,
        "LSArchitecturePriority": ["arm64"],  # or macOS asks for Rosetta to start a script
        "LSMinimumSystemVersion": OLDEST_MACOS,
        "NSMicrophoneUsageDescription": "Live captions and alerts listen through the microphone.",
    }
    (bundle / "Contents/Info.plist").write_bytes(plistlib.dumps(properties))
    run("uvx", "dmgbuild", "-s", HERE / "dmg_settings.txt", f"-Dapp={bundle}", "ACT Captioner", installer)
    return installer


def _make_app(platform: Platform, folder: Path) -> Path:
    make_runtime(platform, folder, extra="clap")
    install(platform, folder, "--no-deps", "--reinstall", ROOT)
    shutil.rmtree(folder / platform.site_packages / "bin")  # its command names the builder's Python
    write_notices(folder, folder / platform.site_packages)
    if leaks := files_naming(str(BUILD), folder):
        sys.exit("\n".join(["These files name the build folder, which no user has:", *map(str, leaks)]))
    return folder


def main() -> None:
    builders = {builder.__name__: builder for builder in (windows, linux, macos)}
    parser = argparse.ArgumentParser(prog="python3 -m installers", description=__doc__)
    parser.add_argument("system", choices=builders)
    DIST.mkdir(exist_ok=True)
    installer = builders[parser.parse_args().system]()
    size_mb = installer.stat().st_size / 1e6
    print(f"{installer}: {size_mb:.0f} MB")
    if size_mb > MOST_MB:
        sys.exit(f"That is over the limit of {MOST_MB} MB.")


if __name__ == "__main__":
    main()
