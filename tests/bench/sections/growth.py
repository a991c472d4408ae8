"""What ten times the input or the pixels costs."""

from pathlib import Path

from harness.bench import Bench
from harness.command import peak_mb_of_command
from harness.report import figure, print_row, start_section, start_table, verdict
from inputs.cache import model

MOST_GROWTH = 11
FORMATS = (
    *("stl", "ascii.stl", "stl.gz", "obj", "obj.zip", "ply", "ascii.ply", "off", "3mf", "amf"),
    *("glb", "dae", "mod", "mesh", "json"),
)
OTHER_KINDS = [
    ("shuffled", "ply"),
    ("cad", "stl"),
    ("quads", "obj"),
    ("smooth", "blended.glb"),
    ("lines", "obj"),
    ("cloud", "points.ply"),
    ("terrain", "json"),
]
Job = tuple[Path, dict]


def cost(bench: Bench, job: Job) -> tuple[float, float]:
    path, options = job
    return bench.daemon.time(path, **options)[0], peak_mb_of_command(path, **options)


def growth(bench: Bench) -> None:
    """ten times the triangles or pixels, in every format"""
    start_section(
        "Growth",
        "Each row sets a job beside one of a tenth its size. Time is through HTTP. Memory is the "
        "command's peak, since a worker that has used Assimp does not outlive its job.",
    )
    start_table("Job", "Tenth ms", "ms", "Growth", "Tenth MB", "MB", "Growth", "Verdict")
    factors = []

    def compare(name: str, tenth: Job, whole: Job) -> None:
        with bench.report.attempt(name):
            cells, row_factors = [], []
            for before, after in zip(cost(bench, tenth), cost(bench, whole), strict=True):
                row_factors.append(after / before)
                cells += [before, after, f"{figure(after / before)}x"]
            print_row(name, *cells, verdict(max(row_factors) <= MOST_GROWTH))
            factors.append(row_factors)

    count = bench.large if bench.is_big else bench.large // 4
    # Each polygon of a module file is an instance, and those are limited to a million.
    cases = [("scan", bench.large // 4 if ending == "mod" else count, ending) for ending in FORMATS]
    cases += [(kind, count, ending) for kind, ending in OTHER_KINDS]
    cases += [("instances", count // 25, "json")]
    cases += [("scan", 20_000_000, "stl")] * bench.is_big
    for kind, elements, ending in cases:
        whole = model(kind, elements, ending)
        compare(whole.name, (model(kind, elements // 10, ending), {}), (whole, {}))
    path = model("scan", bench.medium, "stl")
    for size in (819, 2590, 8192):
        compare(f"{size:,} px", (path, {"size": round(size / 10**0.5)}), (path, {"size": size}))
    for column, what in enumerate(("time", "memory")):
        worst = max(row[column] for row in factors)
        bench.report.target(f"Ten times the job: worst {what}", worst, "at most", MOST_GROWTH, "x")
