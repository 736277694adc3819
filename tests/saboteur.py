"""A decoding job that crashes, hangs or runs out of memory on files of certain names."""

import os
import time
from pathlib import Path

from act_core.audio.files import prefetch
from act_core.audio.files.prefetch import _send


def send(emit, path, *arguments):
    def emit_then_crash(blocks):
        emit(blocks)
        if blocks:
            os._exit(139)

    match Path(path).stem:
        case "crash":
            os._exit(139)
        case "hang":
            time.sleep(600)
        case "greedy":
            bytearray(3 << 30)
    prefetch.HEARTBEAT_S = 0 if Path(path).stem == "slow" else 3
    _send(emit_then_crash if Path(path).stem == "late" else emit, path, *arguments)
