"""Repeating a measurement, and running programs."""

import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Result = TypeVar("Result")
FEWEST_RUNS, MOST_RUNS, ENOUGH_MS = 3, 21, 600


class BenchError(Exception):
    """Something failed or gave a wrong result, so that its time would mean nothing."""


def timed(action: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = action()
    return 1e3 * (time.perf_counter() - start), result


def median_run(action: Callable[[], Result]) -> tuple[float, Result]:
    """The milliseconds and result of the middle one of several runs, after one that warms up."""
    action()
    runs = [timed(action) for _ in range(FEWEST_RUNS)]
    while len(runs) < MOST_RUNS and sum(ms for ms, _ in runs) < ENOUGH_MS:
        runs.append(timed(action))
    return sorted(runs, key=lambda run: run[0])[len(runs) // 2]


def output_of(*words: str | Path, env: dict[str, str] | None = None) -> bytes:
    done = subprocess.run(words, capture_output=True, env=env, check=False)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip()[-300:]
        raise BenchError(f"{Path(words[0]).name} ended with {done.returncode}: {complaint}")
    return done.stdout
