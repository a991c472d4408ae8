"""A daemon of the benchmark's own, on loopback and with the default settings."""

import contextlib
import http.client
import json
import re
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlencode

from harness.places import DAEMON
from harness.timing import BenchError, median_run


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    def checked(self) -> "Reply":
        if self.status >= 300:
            raise BenchError(f"HTTP {self.status}: {self.body[:300].decode(errors='replace')}")
        if "nothing_visible" in self.headers.get("Frustum-Warnings", ""):
            raise BenchError("the picture is blank")
        return self

    def stage_ms(self, stage: str) -> float:
        return float(re.search(rf"{stage};dur=([\d.]+)", self.headers["Server-Timing"])[1])


@dataclass(frozen=True)
class Daemon:
    port: int
    pid: int

    def call(self, method: str, path: str, body: bytes | None = None, **options: object) -> Reply:
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        with contextlib.closing(connection):
            connection.request(method, f"{path}?{urlencode(options)}".rstrip("?"), body)
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def post(self, route: str, body: bytes, **options: object) -> Reply:
        return self.call("POST", f"/v1/{route}", body, **options).checked()

    def time(self, path: Path, route: str = "render", **options: object) -> tuple[float, Reply]:
        """A whole round trip: connecting, uploading and reading the answer."""
        body = path.read_bytes()
        return median_run(lambda: self.post(route, body, **options))

    def store(self, path: Path) -> str:
        return json.loads(self.post("models", path.read_bytes()).body)["id"]

    def view(self, model_id: str, **options: object) -> Reply:
        return self.call("GET", f"/v1/models/{model_id}/render.png", **options).checked()

    def own_peak_mb(self) -> float:
        return peak_mb(Path(f"/proc/{self.pid}/status").read_text())

    def worker_peak_mb(self) -> float:
        """The most that any living worker has held, with the input that it mapped."""
        peaks = []
        for path in Path("/proc").glob("[0-9]*/status"):
            with contextlib.suppress(OSError):  # the process has ended meanwhile
                status = path.read_text()
                if f"\nPPid:\t{self.pid}\n" in status and "VmHWM" in status:
                    peaks.append(peak_mb(status))
        return max(peaks)


def peak_mb(status: str) -> float:
    return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) * 1024 / 1e6


def wait_until_ready(daemon: Daemon) -> None:
    for _ in range(1000):
        with contextlib.suppress(OSError):
            if daemon.call("GET", "/readyz").status == 200:
                return
        time.sleep(0.01)
    raise BenchError("the daemon was not ready after 10 s")


@contextlib.contextmanager
def fresh_daemon() -> Iterator[Daemon]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    with tempfile.TemporaryDirectory() as folder:
        words = [DAEMON, "--listen", f"127.0.0.1:{port}", "--data-dir", folder]
        silence = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(words, env={}, **silence) as process:
            try:
                daemon = Daemon(port, process.pid)
                wait_until_ready(daemon)
                yield daemon
            finally:
                process.terminate()
