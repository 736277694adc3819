import json
import os
import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import pytest

from act_core.runtime.process import KERNEL_CACHE_SIZES

# Libraries are imported first, since what they do to the process is not ours to test.
IMPORT_EVERYTHING = """
import gc, importlib, json, logging, os, pkgutil, signal, sys, threading
import pyqtgraph, torch, torchaudio
import act_app

def state():
    loggers = [logging.getLogger(name) for name in ("", "act_app", "act_core")]
    return {
        "environment": dict(os.environ),
        "collector": [gc.isenabled(), gc.get_threshold(), gc.get_freeze_count()],
        "logging": repr([(logger.level, logger.handlers, logger.propagate) for logger in loggers]),
        "hooks": repr([sys.excepthook, sys.unraisablehook, threading.excepthook]),
        "signals": repr([signal.getsignal(signal.SIGINT), signal.getsignal(signal.SIGTERM)]),
    }

before = state()
for module in pkgutil.walk_packages(act_app.__path__, "act_app."):
    if module.name != "act_app.__main__":
        importlib.import_module(module.name)
print(json.dumps([before, state()]))
"""
STOP_AT_TORCH = """
import os, sys
from act_app.cli.main import main

def stop_at_torch(event, arguments):
    if event == "import" and arguments[0] == "torch":
        print(os.environ.get("LRU_CACHE_CAPACITY"), flush=True)
        os._exit(0)

sys.addaudithook(stop_at_torch)
main(["caption", "any.wav"])
"""


@pytest.mark.slow
def test_importing_the_app_changes_nothing_in_the_process():
    before, after = json.loads(subprocess.check_output([sys.executable, "-c", IMPORT_EVERYTHING]))
    assert after == before


def test_the_command_configures_the_process_before_torch_is_imported():
    environment = {name: value for name, value in os.environ.items() if name not in KERNEL_CACHE_SIZES}
    output = subprocess.check_output([sys.executable, "-c", STOP_AT_TORCH], env=environment, text=True)
    assert output == f"{KERNEL_CACHE_SIZES['LRU_CACHE_CAPACITY']}\n"


def test_no_modules_import_each_other_even_for_type_checking():
    graph = grimp.build_graph("act_app", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # it raises CycleError, naming the modules
    assert order.index("act_app.window.menus") < order.index("act_app.window.main_window")
