import io
import os
import threading
import time

from act_core.audio.devices.real_time import play_pipe


def test_closing_ends_the_decoder_of_a_pipe_that_has_stalled():
    """Or its resampler would be reported as a leak, in 17 lines, when the program exits."""
    reading, writing = os.pipe()
    with io.FileIO(reading) as pipe, io.FileIO(writing, "w") as sender:
        sender.write(bytes(4_000))
        before = set(threading.enumerate())
        with play_pipe(pipe, rate_hz=16_000, channels=1) as ring:
            while not (ring.written or ring.ended):
                time.sleep(0.01)
        assert [thread.name for thread in set(threading.enumerate()) - before] == ["pipe-reader"]
