from act_core.runtime.children import start_child

# On Windows, NumPy's libraries would hang as they load if the waiting thread were reading standard input.
CHILD = """
import sys, threading
from act_core.runtime.children import take_pipes

incoming, outgoing = take_pipes()
waiting = threading.Thread(target=lambda: outgoing.write(incoming.readline()))
waiting.start()
import numpy
print("a library's chatter", flush=True)
outgoing.write(f"loaded{sys.stdin.read()}\\n".encode())
outgoing.flush()
waiting.join()
outgoing.close()
"""


def test_a_childs_pipes_are_out_of_the_reach_of_its_libraries(tmp_path, monkeypatch):
    (tmp_path / "echoing_child.py").write_text(CHILD)
    monkeypatch.syspath_prepend(tmp_path)
    with start_child("echoing_child") as child:
        assert child.stdout.readline() == b"loaded\n"
        assert child.communicate(b"\r\x1a\n")[0] == b"\r\x1a\n"
