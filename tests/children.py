"""Work done in a forked process, which starts warm and can be killed or deprived of something."""

import os
import pickle
import select
import signal
import time
import traceback

import pytest

needs_fork = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")


class Child:
    """`work` gets a function by which it reports. No database may be open when one is made."""

    def __init__(self, work):
        reading, writing = os.pipe()
        self.pid = os.fork()
        if not self.pid:
            try:
                os.setpgid(0, 0)
                work(lambda message: os.write(writing, pickle.dumps(message)))
                os._exit(0)
            except BaseException:
                os.write(writing, pickle.dumps(traceback.format_exc()))
            finally:
                os._exit(1)
        os.close(writing)
        self._pipe = os.fdopen(reading, "rb")

    def wait_for_a_report(self):
        assert select.select([self._pipe], [], [], 120)[0]

    def kill_after(self, seconds):
        """Counted from its first report."""
        self.wait_for_a_report()
        time.sleep(seconds)
        os.killpg(self.pid, signal.SIGKILL)

    def reports(self):
        """Once it has ended. If it raised, the test fails."""
        found = []
        with self._pipe:
            while self._pipe.peek(1):
                found.append(pickle.load(self._pipe))
        status = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        assert status in (0, -signal.SIGKILL), found[-1:] and found[-1]
        return found
