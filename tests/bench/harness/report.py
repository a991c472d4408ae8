"""Markdown on standard output, a row at a time."""

import contextlib
import operator
from collections.abc import Iterator
from dataclasses import dataclass, field

from harness.timing import BenchError

RELATIONS = {"under": operator.lt, "at most": operator.le, "at least": operator.ge}


def figure(value: float) -> str:
    """To three digits or so, which is more than a timing can promise."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def verdict(holds: bool) -> str:
    return "holds" if holds else "FALLS SHORT"


def print_row(*cells: str | float) -> None:
    texts = [cell if isinstance(cell, str) else figure(cell) for cell in cells]
    print("|", " | ".join(texts), "|", flush=True)


def start_table(*columns: str) -> None:
    print()
    print_row(*columns)
    print("|---|" + "---:|" * (len(columns) - 1))


def start_section(title: str, explanation: str) -> None:
    print(f"\n## {title}\n\n{explanation}", flush=True)


@dataclass
class Report:
    """Gathers the targets and failures of all sections, for the end."""

    targets: list[tuple[str, str, str, str]] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def target(self, what: str, found: float, relation: str, bound: float, unit: str) -> None:
        holds = RELATIONS[relation](found, bound)
        wanted = f"{relation} {round(bound, 2 if bound < 100 else None):,g}{unit}"
        self.targets.append((what, figure(found) + unit, wanted, verdict(holds)))

    @contextlib.contextmanager
    def attempt(self, what: str) -> Iterator[None]:
        try:
            yield
        except BenchError as error:
            self.failures.append(f"{what}: {error}")

    def finish(self) -> None:
        if self.targets:
            start_section("Targets", "Memory is the peak resident size, input included.")
            start_table("What", "Measured", "Target", "Verdict")
            for row in self.targets:
                print_row(*row)
        if self.failures:
            start_section("Failures", "\n".join(f"- {failure}" for failure in self.failures))
