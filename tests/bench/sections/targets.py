"""Single figures that the project holds itself to. Each adds rows to the table of targets."""

import contextlib
import itertools
import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from statistics import geometric_mean

from harness.bench import Bench
from harness.command import time_command
from harness.daemon import fresh_daemon
from harness.peer import libpng_default_bytes
from harness.report import figure
from harness.timing import BenchError, median_run, output_of
from inputs import refused
from inputs.cache import model


def memory(bench: Bench) -> None:
    """a worker's memory on a 55 MB STL"""
    with fresh_daemon() as daemon:
        daemon.post("render", model("scan", 1_100_000, "stl").read_bytes())
        peak = daemon.worker_peak_mb()
    bench.report.target("A 55 MB STL: the worker's memory", peak, "under", 120, " MB")


def instances(bench: Bench) -> None:
    """10,000 instances, in view and out of it"""
    for kind, how in (("instances", "listed one by one"), ("rows", "as 100 rows of 100")):
        with fresh_daemon() as daemon:
            all_ms, _ = daemon.time(model(kind, 10_000))
            peak = daemon.worker_peak_mb()
            tenth_ms, _ = daemon.time(model(f"{kind}_mostly_aside", 10_000))
        what = f"10,000 instances {how}: the worker's memory"
        bench.report.target(what, peak, "under", 100, " MB")
        what = f"Nine tenths of them out of view, against {figure(all_ms)} ms for all"
        bench.report.target(what, tenth_ms, "under", all_ms / 4, " ms")


def dump(bench: Bench) -> None:
    """a dump of 500,000 vertices"""
    path = model("scan", 1_000_000, "ply")  # a closed surface has a vertex for two triangles
    with fresh_daemon() as daemon:
        ms, reply = daemon.time(path, "vertices")
        peak = daemon.worker_peak_mb() + daemon.own_peak_mb()
    bench.report.target("A dump of 500,000 vertices in six spaces", ms, "under", 500, " ms")
    what = "Its memory in worker and daemon, against output and model"
    bench.report.target(what, peak, "at most", (len(reply.body) + path.stat().st_size) / 1e6, " MB")


def refusals(bench: Bench) -> None:
    """how soon hostile scenes and models are refused"""

    def time_refusal(name: str, body: bytes, most_ms: float) -> None:
        ms, reply = median_run(lambda: bench.daemon.call("POST", "/v1/render", body, strict="true"))
        if reply.status not in (400, 422):
            raise BenchError(f"HTTP {reply.status}, where a refusal was due")
        code = json.loads(reply.body)["code"]
        bench.report.target(f"Refusing {name} (`{code}`)", ms, "under", most_ms, " ms")

    for cases, most_ms in ((refused.SCENES, 100), (refused.MODELS, 1000)):
        for name, make in cases.items():
            with bench.report.attempt(name):
                time_refusal(name, make(), most_ms)


def look(bench: Bench) -> None:
    """what the default look adds to ao=false"""
    for count in (bench.small, bench.medium, bench.large):
        path = model("scan", count, "ply")
        extra = bench.daemon.time(path)[0] - bench.daemon.time(path, ao="false")[0]
        what = f"The default look beyond `ao=false`, {count:,} triangles"
        bench.report.target(what, extra, "at most", 4, " ms")


def orbit(bench: Bench) -> None:
    """frames a second around a stored million triangles"""
    for ending in ("stl", "ply"):
        model_id = bench.daemon.store(model("scan", 1_100_000, ending))
        azimuths = itertools.count(1, 7)
        ms, _ = median_run(lambda m=model_id, a=azimuths: bench.daemon.view(m, azimuth=next(a)))
        what = f"Orbiting a stored {ending.upper()} of 1.1 million triangles"
        bench.report.target(what, 1e3 / ms, "at least", 25, " frames/s")


def views(bench: Bench) -> None:
    """36 views against one load and 36 draws"""
    path = model("scan", bench.medium, "obj")
    body = path.read_bytes()
    together_ms, _ = bench.daemon.time(path, views=36)
    one_ms, _ = bench.daemon.time(path)
    others = [bench.daemon.post("render", body, azimuth=35 + 10 * i) for i in range(1, 36)]
    apart_ms = one_ms + sum(reply.stage_ms("draw") + reply.stage_ms("encode") for reply in others)
    what = "36 views, against one load and 36 draws"
    bench.report.target(what, together_ms, "at most", apart_ms, " ms")


def png(bench: Bench) -> None:
    """PNG size against libpng's default"""
    paths = [
        *(model("scan", count, "stl") for count in (bench.small, bench.medium, bench.large)),
        model("cad", bench.small, "stl"),
        model("smooth", bench.small, "glb"),
        model("smooth", 15_000, "jpeg.glb"),
        model("terrain", bench.medium),
    ]
    pictures = [
        bench.daemon.post("render", path.read_bytes(), size=size).body
        for path, size in itertools.product(paths, (128, 512, 1024))
    ]
    mean = geometric_mean(len(picture) / libpng_default_bytes(picture) for picture in pictures)
    what = f"PNG size over libpng's default, mean of {len(pictures)}"
    bench.report.target(what, mean, "at most", 1.15, "x")


@contextlib.contextmanager
def virtual_display() -> Iterator[str]:
    words = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        try:
            yield f":{int(server.stdout.readline())}"
        finally:
            server.terminate()


def start(bench: Bench) -> None:
    """one command on a small STL, against F3D if it and Xvfb are installed"""
    path, what = model("scan", bench.small, "stl"), "One command on a small STL"
    ms = time_command(path).ms
    if not (shutil.which("f3d") and shutil.which("Xvfb")):
        bench.report.targets.append((what, f"{figure(ms)} ms", "needs f3d and xvfb", "not judged"))
        return
    with virtual_display() as display, tempfile.TemporaryDirectory() as folder:
        words = ["f3d", path, f"--output={folder}/f3d.png", "--resolution=512,512"]
        f3d_ms, _ = median_run(lambda: output_of(*words, env=os.environ | {"DISPLAY": display}))
    what += f": F3D's {figure(f3d_ms)} ms over {figure(ms)} ms"
    bench.report.target(what, f3d_ms / ms, "at least", 25, "x")
