"""Import every module of the app, so that Python compiles them and what they use before the first start.

Compiling the libraries whole would double the set-up's time, and add 200 MB.
"""

import importlib
import pkgutil
from contextlib import suppress

import act_app
import act_core

if __name__ == "__main__":
    for package in (act_core, act_app):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}.", onerror=lambda _: None):
            if not module.name.endswith("__main__"):
                with suppress(ImportError, OSError):  # an extra or a system library is missing
                    importlib.import_module(module.name)
