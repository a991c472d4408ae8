"""What every section is given."""

from dataclasses import dataclass
from pathlib import Path

from harness.daemon import Daemon
from harness.report import Report


@dataclass(frozen=True)
class Bench:
    daemon: Daemon
    report: Report
    is_big: bool
    models: Path | None
    # Triangles, or whatever else a model is made of.
    small: int = 6_000
    medium: int = 70_000
    large: int = 1_100_000
