"""The load tests, which print their own figures."""

import subprocess
from pathlib import Path

from harness.bench import Bench
from harness.timing import BenchError

PROGRAM = Path("tests/load/run")


def load(_: Bench) -> None:
    """the daemon under load"""
    if not PROGRAM.exists():
        return
    print("\n## Load\n", flush=True)
    if subprocess.run([PROGRAM], check=False).returncode:
        raise BenchError(f"{PROGRAM} failed")
