import json
import subprocess
import sys
from graphlib import TopologicalSorter

import grimp
import pytest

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


@pytest.mark.slow
def test_importing_the_app_changes_nothing_in_the_process():
    before, after = json.loads(subprocess.check_output([sys.executable, "-c", IMPORT_EVERYTHING]))
    assert after == before


def test_no_modules_import_each_other_even_for_type_checking():
    graph = grimp.build_graph("act_app", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # it raises CycleError, naming the modules
    assert order.index("act_app.window.menus") < order.index("act_app.window.main_window")
