"""A daemon on loopback, models to send it, and what the kernel says about it."""

import http.client
import json
import math
import os
import struct
import subprocess
import tempfile
import time
from pathlib import Path

PROGRAM = Path(os.environ.get("FRUSTUM_TEST_BUILD", "build")) / "frustumd"
ASYNC = {"Prefer": "respond-async"}


def wait_until(condition, what, seconds=60):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.01)
    return result


def ripples(side):
    """A binary STL of 2 * side * side triangles."""

    def point(x, y):
        return x, y, side / 10 * math.sin(9 * x / side) * math.cos(7 * y / side)

    records = [
        struct.pack("<12x9f2x", *point(x + 1, y), *point(x, y + 1), *point(x + far, y + far))
        for x in range(side)
        for y in range(side)
        for far in (0, 1)
    ]
    return struct.pack("<80xI", len(records)) + b"".join(records)


def relabel(stl, label):
    """The same model, with another id."""
    return str(label).encode().ljust(80) + stl[80:]


def percentile(values, share):
    return sorted(values)[int(share * (len(values) - 1))]


def memory_mb(pid, field="VmRSS"):
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith(field)) * 1024 / 1e6


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(") ", 1)[1][0] != "Z"
    except OSError:
        return False


class Client:
    """One connection, which is opened again after a failure."""

    def __init__(self, port):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=90)

    def call(self, method, path, body=None, headers=None):
        try:
            self.connection.request(method, path, body, headers or {})
            response = self.connection.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException):
            self.connection.close()
            raise

    def json(self, method, path, body=None, headers=None):
        status, answer = self.call(method, path, body, headers)
        assert status < 300, f"{method} {path} gave {status}: {answer[:200]}"
        return json.loads(answer)


class Daemon:
    def __init__(self, *flags):
        self.scratch = tempfile.TemporaryDirectory(prefix="frustum-load-")
        self.data_dir = Path(self.scratch.name) / "data"
        self.flags, self.port = [str(flag) for flag in flags], 0
        self.start()

    def start(self):
        """Starts it again on the same port and folder, if it has run before."""
        log_path = Path(self.scratch.name) / "log"
        with log_path.open("w") as log:
            self.process = subprocess.Popen(
                [
                    PROGRAM,
                    "--listen",
                    f"127.0.0.1:{self.port}",
                    "--data-dir",
                    self.data_dir,
                    *self.flags,
                ],
                stderr=log,
            )
        wait_until(lambda: "\n" in log_path.read_text(), "the daemon listens")
        self.port = int(json.loads(log_path.read_text().splitlines()[0])["url"].rsplit(":", 1)[1])
        wait_until(lambda: self.client().call("GET", "/readyz")[0] == 200, "the daemon is ready")

    def client(self):
        return Client(self.port)

    def workers(self):
        pid = self.process.pid
        return [int(word) for word in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.terminate()
        status = self.process.wait(90)
        self.scratch.cleanup()
        assert status == 0, f"the daemon stopped with status {status}"
