"""Every feature, on a small and a large input, through both interfaces."""

from dataclasses import dataclass, field

from harness.bench import Bench
from harness.command import time_command
from harness.report import print_row, start_section, start_table
from harness.timing import BenchError
from inputs.cache import model

STAGES = ("load", "draw", "encode")


@dataclass(frozen=True)
class Feature:
    name: str
    options: dict = field(default_factory=dict)
    kind: str = "scan"
    ending: str = "ply"
    route: str = "render"
    fewer: int = 1  # divides the count, where one element costs as much as many triangles


FEATURES = [
    Feature("default look"),
    Feature("no occlusion", {"ao": "false"}),
    Feature("shadow", {"shadow": "true"}),
    Feature("grid", {"grid": "true"}),
    Feature("1 sample", {"samples": 1}),
    Feature("16 samples", {"samples": 16}),
    Feature("64 px", {"size": 64}),
    Feature("8,192 px", {"size": 8192}),
    Feature("Gouraud", {"shading": "gouraud"}),
    Feature("Phong, normals made", {"shading": "phong"}),
    Feature("Phong, STL welded", {"shading": "phong"}, ending="stl"),
    Feature("wireframe", {"style": "wireframe"}),
    Feature("edges", {"style": "edges"}),
    Feature("five texture maps", kind="smooth", ending="five-maps.glb"),
    Feature("blending", kind="smooth", ending="blended.glb"),
    Feature("lines", kind="lines", ending="obj"),
    Feature("point cloud", kind="cloud", ending="points.ply"),
    Feature("instances of 1,000 triangles", kind="instances", ending="json", fewer=100),
    Feature("terrain", kind="terrain", ending="json"),
    Feature("JPEG", {"format": "jpeg"}),
    Feature("WebP", {"format": "webp"}),
    Feature("lossless WebP", {"format": "webp", "quality": 100}),
    Feature("depth pass", {"pass": "depth"}),
    Feature("normal pass", {"pass": "normal"}),
    Feature("four passes in a ZIP", {"pass": "color,depth,normal,id"}),
    Feature("8 views in a ZIP", {"views": 8}),
    Feature("8 views on a sheet", {"views": 8, "layout": "sheet"}),
    Feature("8 views, animated", {"views": 8, "layout": "animation"}),
    Feature("inspect", route="inspect"),
    Feature("inspect, STL welded", route="inspect", ending="stl"),
    Feature("dump", route="vertices"),
    Feature("dump of 3 vertices", {"count": 3}, route="vertices"),
    Feature("full dump", {"include": "normals,colors,polygons,stages"}, route="vertices", fewer=10),
]


def measure(bench: Bench, feature: Feature, count: int) -> None:
    path = model(feature.kind, count // feature.fewer, feature.ending)
    ms, reply = bench.daemon.time(path, feature.route, **feature.options)
    command = time_command(path, feature.route, **feature.options)
    if command.output != reply.body:
        raise BenchError("the command and the daemon gave different bytes")
    stages = [reply.stage_ms(stage) for stage in STAGES]
    print_row(feature.name, path.name, ms, *stages, command.ms, len(reply.body) / 1e3)


def features(bench: Bench) -> None:
    """every feature, small and large"""
    start_section("Features", "Other options are at their defaults. Stages are by `Server-Timing`.")
    start_table("Feature", "Model", "HTTP ms", *STAGES, "Command ms", "Answer kB")
    for feature in FEATURES:
        for count in (bench.small, bench.large):
            with bench.report.attempt(f"{feature.name} at {count:,}"):
                measure(bench, feature, count)
