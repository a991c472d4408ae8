"""Timing the `frustum` command."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness.places import COMMAND
from harness.timing import median_run, output_of


@dataclass(frozen=True)
class CommandRun:
    ms: float
    output: bytes


def time_command(path: Path, verb: str = "render", **options: object) -> CommandRun:
    """From the start of the process until it has written its file and ended."""
    flags = [f"--{name}={value}" for name, value in options.items()]
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result")
        ms, _ = median_run(lambda: output_of(COMMAND, verb, path, "-o", result, *flags))
        return CommandRun(ms, result.read_bytes())


def peak_mb_of_command(path: Path, **options: object) -> float:
    """By GNU time, since a child of this process would inherit the peak of this process."""
    flags = [f"--{name}={value}" for name, value in options.items()]
    with tempfile.TemporaryDirectory() as folder:
        figure, result = Path(folder, "figure"), Path(folder, "result")
        output_of("time", "-f%M", "-o", figure, COMMAND, "render", path, "-o", result, *flags)
        return int(figure.read_text()) * 1024 / 1e6
