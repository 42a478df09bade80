import subprocess
import sys

import pytest

# The thread that feeds the workers is held up as it ends, as it may be on a busy machine.
KILLED_AFTER_SHUTDOWN = """
import signal, time
from loky.backend.queues import Queue
from oddsmith.process import Processes

feed = Queue._feed
Queue._feed = staticmethod(lambda *held: (feed(*held), time.sleep(0.1)))
pool = Processes(1, int)
print(pool.submit(abs, -3).result(), flush=True)
pool.shutdown()
pool.shutdown()
signal.raise_signal(signal.SIGTERM)
"""


@pytest.mark.slow
def test_a_pool_that_is_shut_down_leaves_nothing_for_the_exit_to_free():
    command = [sys.executable, "-c", KILLED_AFTER_SHUTDOWN]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.stdout, done.stderr) == ("3\n", "")
