"""A folder that runs wherever it is put: conda-forge's Python, with the app's libraries from PyPI."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
PYTHON_VERSION = "3.11"
OLDEST_MACOS = "14.0"  # as torch's wheels need
# conda writes a prefix into its libraries, which look there for settings and for the cursor theme.
SYSTEM_PREFIX = "/usr"  # not the build folder, which any user of another machine might create
USED_PROGRAMS = ("python", f"python{PYTHON_VERSION}", "torch_shm_manager", "zstd")

# Headers, tests, tools, and the parts of Qt that the app never loads.
UNUSED_PACKAGE_FILES = (
    "bin",
    "torch/include",
    "torch/lib/*.lib",
    "scipy/**/tests",
    "numpy/**/tests",
    "onnxruntime/capi/libonnxruntime.*",  # for C programs
    "PySide6/**/qml*",
    "PySide6/**/*Qt6Q[mu][li]*",  # QML and Qt Quick
    "PySide6/**/*Qt6Labs*",
    "PySide6/**/*Qt6Designer*",
    "PySide6/**/metatypes",
    "PySide6/**/translations",
    "PySide6/opengl32sw.dll",
    # These parts of Qt are under the GPL, and not the LGPL.
    *(f"PySide6/**/*{name}*" for name in ("[Ll]ottie", "[Cc]ompositor", "virtualkeyboard")),
    *(f"PySide6/{name}*" for name in ("[Aa]ssistant", "[Dd]esigner", "[Ll]inguist", "lrelease", "lupdate")),
    *(f"PySide6/{name}" for name in ("*.exe", "svgtoqml", "Qt/libexec", "scripts", "**/plugins/designer")),
)
UNUSED_ON_UNIX = (
    *("include", "etc", "sbin", "ssl", "compiler_compat", "lib/cmake", "lib/pkgconfig", "lib/*.a"),
    *(f"share/{name}" for name in ("doc", "info", "man", "terminfo")),
    *("lib/*tcl*", "lib/tk*", "lib/libtk8*", "lib/tdbc*", "lib/**/__pycache__"),
    *(f"lib/python*/{name}" for name in ("config-*", "ensurepip", "idlelib", "lib2to3", "tkinter")),
    *("lib/libreadline*", "lib/libhistory*", "lib/python*/lib-dynload/readline.*"),  # under the GPL
)


@dataclass(frozen=True)
class Platform:
    conda_name: str
    uv_name: str
    site_packages: str = f"lib/python{PYTHON_VERSION}/site-packages"
    conda_packages: tuple[str, ...] = ()
    without_wheels: tuple[str, ...] = ()  # conda-forge supplies these
    versions: dict[str, str] = field(default_factory=dict)  # in place of those in constraints.txt
    unused: tuple[str, ...] = ()


WINDOWS = Platform(
    "win-64",
    "x86_64-pc-windows-msvc",
    site_packages="Lib/site-packages",
    versions={"PySide6_Essentials": "6.8.3"},  # the last that loads under Wine 8, where it is tested
    unused=(
        *("**/*.pdb", "include", "Library/include", "Library/lib", "Library/share", "Tools", "lib", "bin"),
        *("etc", "Scripts", "Library/bin/*.exe", "Library/bin/*.pl"),
        *("DLLs/_tkinter.pyd", "Library/bin/tcl*", "Library/bin/tk*", "Lib/tkinter", "Lib/idlelib"),
        # Qt loads first, and its older copy of the C++ runtime would be the one that torch gets.
        "Lib/site-packages/PySide6/msvcp140*",
        "Lib/site-packages/shiboken6/msvcp140*",
        "Lib/site-packages/ctranslate2/cudnn*",
        "Lib/site-packages/_sounddevice_data/*/*asio*",
    ),
)
LINUX = Platform(
    "linux-64",
    "x86_64-manylinux_2_34",
    # PyPI's torch for Linux holds CUDA. Few desktops have the other three.
    conda_packages=("pytorch=2.13=cpu_mkl*", "portaudio", "xcb-util-cursor", "zstd"),
    without_wheels=("torch",),
    unused=(
        *UNUSED_ON_UNIX,
        "x86_64-conda-linux-gnu",
        *(f"share/{name}" for name in ("aclocal", "bash-completion", "hwloc", "locale")),
        *(
            "lib/libasound*",
            "lib/libatopology*",
            "share/alsa",
        ),  # only the system's ALSA finds its sound server
        # Nothing links to these.
        *(f"lib/lib{name}*" for name in ("archer", "dnnl", "ompd", "protoc", "python", "tbb")),
        *(f"lib/lib{name}*" for name in ("charset", "hwloc", "iconv", "xml2")),
        *(f"lib/libmkl_{name}*" for name in ("blacs", "cdft", "gf", "rt", "scalapack", "sequential", "tbb")),
        *("lib/libmkl_intel_ilp64*", "lib/libmkl_intel_thread*"),
        "lib/libmkl*_mc3*",  # processors without AVX2 get MKL's generic code instead
        *(
            "lib/python*/site-packages/gmpy2*",
            "lib/libgmp*",
            "lib/libmpc*",
            "lib/libmpfr*",
        ),  # optional in sympy
        "lib/python*/site-packages/torchaudio/lib/*.so",  # they need CUDA; the transforms are plain Python
    ),
)
MACOS = Platform("osx-arm64", "aarch64-apple-darwin", unused=UNUSED_ON_UNIX)


def make_runtime(platform: Platform, folder: Path, *, extra: str) -> None:
    """Fill `folder` afresh, with the app's dependencies and those of one extra, but not the app itself."""
    shutil.rmtree(folder, ignore_errors=True)
    run(
        *("micromamba", "create", "--quiet", "--yes", "--no-rc", "--no-pyc", "--channel", "conda-forge"),
        *("--platform", platform.conda_name, "--prefix", folder, "--relocate-prefix", SYSTEM_PREFIX),
        *(f"python={PYTHON_VERSION}", *platform.conda_packages),
    )
    with TemporaryDirectory() as scratch:
        constraints, excludes = Path(scratch, "constraints.txt"), Path(scratch, "excludes.txt")
        constraints.write_text("\n".join(_constraints(platform)))
        excludes.write_text("\n".join(platform.without_wheels))
        install(
            platform,
            folder,
            *("--requirements", ROOT / "pyproject.toml", "--extra", extra),
            *("--constraints", constraints, "--excludes", excludes, "--reinstall"),
        )
    _delete(folder, platform.unused)
    _delete(folder / platform.site_packages, UNUSED_PACKAGE_FILES)
    for program in list(folder.glob("bin/*")):  # scripts such as pip would not find their Python
        if program.name not in USED_PROGRAMS:
            program.unlink()


def files_naming(text: str, folder: Path) -> list[Path]:
    """The files that contain `text`, and the links whose target does."""

    def content(path: Path) -> bytes:
        return os.fsencode(path.readlink()) if path.is_symlink() else path.read_bytes()

    files = (path for path in folder.rglob("*") if not path.is_dir() or path.is_symlink())
    return sorted(path for path in files if os.fsencode(text) in content(path))


def install(platform: Platform, folder: Path, *arguments: str | Path) -> None:
    """uv, unlike pip, chooses dependencies for the platform that it is told, and not for its own."""
    run(
        *("uv", "pip", "install", "--quiet", "--python", sys.executable),
        *("--python-platform", platform.uv_name, "--python-version", PYTHON_VERSION),
        *("--target", folder / platform.site_packages, *arguments),
    )


def run(*command: str | Path, cwd: Path | None = None) -> None:
    if not (program := shutil.which(command[0])):
        sys.exit(f"{command[0]} is missing. docs/installers.md lists the tools that a build needs.")
    environment = os.environ | {"MACOSX_DEPLOYMENT_TARGET": OLDEST_MACOS}
    if subprocess.call([program, *command[1:]], cwd=cwd, env=environment):
        sys.exit(f"{command[0]} failed. Its message above says why.")


def _constraints(platform: Platform) -> list[str]:
    lines = (ROOT / "constraints.txt").read_text(encoding="utf-8").splitlines()
    versions = dict(line.split("==") for line in lines if not line.startswith("#")) | platform.versions
    return [f"{name}=={version}" for name, version in versions.items()]


def _delete(folder: Path, patterns: tuple[str, ...]) -> None:
    for pattern in patterns:
        for path in list(folder.glob(pattern)):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink(missing_ok=True)
