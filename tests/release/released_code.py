"""Run a script on the first release's code, which is taken from git.

python tests/release/released_code.py SCRIPT
"""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import platformdirs
import pytest
from filelock import FileLock

COMMIT = "2ef257a9220f1d2ab5197429d14d47105c21f609"
REPOSITORY = Path(__file__).resolve().parents[2]
CACHE = platformdirs.user_cache_path("act-captioner-tests", appauthor=False)


def released_tree():
    """The release's packages, unpacked once into the user's cache folder."""
    tree = CACHE / f"release-{COMMIT}"
    with FileLock(CACHE / "release.lock"):
        if not tree.exists():
            partial = tree.with_suffix(".partial")
            zipfile.ZipFile(io.BytesIO(_archive())).extractall(partial)
            partial.rename(tree)
    return tree


def run_on_release(*arguments):
    """Start Python with these arguments. Paths among them must be absolute."""
    tree = released_tree()
    search_path = os.pathsep.join(str(folder) for folder in (tree, tree / "training", tree / "resources"))
    environment = os.environ | {"PYTHONPATH": search_path}
    subprocess.run([sys.executable, *arguments], env=environment, cwd=tree, check=True)


def _archive():
    command = ["git", "archive", "--format=zip", "-0", COMMIT, "act_app", "act_core", "resources", "training"]
    try:
        return subprocess.run(command, cwd=REPOSITORY, capture_output=True, check=True).stdout
    except (FileNotFoundError, subprocess.CalledProcessError):
        pytest.skip(f"the release's code is out of reach: it takes git, and a clone that has {COMMIT}")


if __name__ == "__main__":
    run_on_release(Path(sys.argv[1]).resolve())
