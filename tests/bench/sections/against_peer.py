"""The same files and cameras through Frustum and through the peer."""

import itertools
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean

from harness.bench import Bench
from harness.command import time_command
from harness.peer import run_peer
from harness.report import figure, print_row, start_section, start_table
from harness.timing import median_run, timed
from inputs.cache import model

MAIN_FORMATS = ("stl", "obj", "ply", "3mf", "glb")
SELF_CONTAINED = {".stl", ".obj", ".ply", ".off", ".3mf", ".amf", ".glb", ".fbx", ".dae", ".3ds"}
COLUMNS = ("Model", "MB", "Peer ms", "HTTP ms", "Ratio", "Default look ms", "Command ms")


def compare(bench: Bench, path: Path, size: int = 512) -> float:
    megabytes = path.stat().st_size / 1e6
    peer = run_peer(path, size, runs=3 if megabytes > 5 or size > 1024 else 9)
    ms, reply = bench.daemon.time(path, **peer.same_work())
    peer.check_silhouette(reply.body)
    default_ms, _ = bench.daemon.time(path, up="y", size=size)
    command = time_command(path, **peer.same_work())
    peer.check_silhouette(command.output)
    peer_ms = peer.figures["total_ms"]
    name = path.name if size == 512 else f"{path.name} at {size:,} px"
    print_row(name, megabytes, peer_ms, ms, f"{figure(peer_ms / ms)}x", default_ms, command.ms)
    return peer_ms / ms


def compare_all(bench: Bench, paths: Iterable[Path], what: str) -> None:
    start_table(*COLUMNS)
    ratios = []
    for path in paths:
        with bench.report.attempt(path.name):
            ratios.append(compare(bench, path))
    if ratios:
        mean = geometric_mean(ratios)
        bench.report.target(f"{what}: mean ratio to the peer", mean, "at least", 6, "x")
        bench.report.target(f"{what}: worst ratio to the peer", min(ratios), "at least", 3, "x")


def formats(bench: Bench) -> None:
    """each format beside the peer"""
    start_section("Formats", "A scanned surface, whose triangles come in irregular patches.")
    cases = [
        *itertools.product((bench.small, bench.medium), MAIN_FORMATS),
        *itertools.product([bench.medium], ("ascii.stl", "ascii.ply", "off")),
        *itertools.product([bench.large], MAIN_FORMATS),
    ]
    compare_all(bench, (model("scan", *case) for case in cases), "Formats")


def meshes(bench: Bench) -> None:
    """other kinds of mesh beside the peer"""
    start_section(
        "Kinds of mesh",
        "`cad` is long thin triangles, `shuffled` has no order at all, and `quads` and `smooth` "
        "have normals and texture coordinates.",
    )
    cases = [
        *itertools.product(["cad"], (bench.small, bench.medium), ["stl"]),
        *itertools.product(["shuffled"], (bench.medium, bench.large), ("stl", "ply")),
        *itertools.product(["quads"], (bench.small, bench.medium), ["obj"]),
        *itertools.product(["smooth"], (bench.small, bench.large), ["glb"]),
    ]
    compare_all(bench, (model(*case) for case in cases), "Kinds of mesh")


def textures(bench: Bench) -> None:
    """textured models beside the peer"""
    start_section("Textures", "Each map is 2,048 px a side. The peer draws only the base colour.")
    start_table(*COLUMNS)
    for ending in ("jpeg.glb", "png.glb"):
        compare(bench, model("smooth", 15_000, ending))
    ratio = compare(bench, model("smooth", 15_000, "five-maps.glb"))
    bench.report.target("Five maps, over the peer's time for one", 1 / ratio, "under", 2, "x")


def sizes(bench: Bench) -> None:
    """pictures of each size beside the peer"""
    start_section("Picture sizes", "The features and growth tables go on to 8,192 px.")
    start_table(*COLUMNS)
    for size in (64, 128, 256, 1024, 2048) + (4096, 8192) * bench.is_big:
        compare(bench, model("scan", bench.medium, "stl"), size)


def stored(bench: Bench) -> None:
    """new views of stored models beside the peer"""
    start_section("Stored models", "A new view. The peer has the welded mesh uploaded already.")
    start_table("Model", "Peer ms", "HTTP ms", "Ratio")

    def compare_view(path: Path) -> float:
        peer, model_id, nudges = run_peer(path, runs=3), bench.daemon.store(path), itertools.count()
        ms, reply = median_run(lambda: bench.daemon.view(model_id, **peer.same_work(next(nudges))))
        peer.check_silhouette(reply.body)
        peer_ms = peer.figures["redraw_ms"] + peer.figures["encode_ms"]
        print_row(path.name, peer_ms, ms, f"{figure(peer_ms / ms)}x")
        return peer_ms / ms

    counts = (bench.small, bench.medium, bench.large)
    mean = geometric_mean([compare_view(model("scan", count, "ply")) for count in counts])
    bench.report.target("Stored models: mean ratio to the peer", mean, "at least", 8, "x")


def throughput(bench: Bench) -> None:
    """pictures a second on all cores, beside the peer"""
    start_section("Throughput", "Two clients for each core, against one peer on each core.")
    start_table("Model", "Peer pictures/s", "HTTP pictures/s", "Ratio")
    path, cores = model("scan", bench.medium, "stl"), len(os.sched_getaffinity(0))
    body, requests = path.read_bytes(), 200 * cores
    with ThreadPoolExecutor(2 * cores) as pool:
        peers = list(pool.map(lambda _: run_peer(path, runs=21, one_core=True), range(cores)))
        cameras = [peers[0].same_work(nudge) for nudge in range(requests)]

        def render(camera: dict) -> None:
            bench.daemon.post("render", body, **camera)

        ms, _ = timed(lambda: list(pool.map(render, cameras)))
    ours, theirs = 1e3 * requests / ms, sum(1e3 / peer.figures["total_ms"] for peer in peers)
    print_row(path.name, theirs, ours, f"{figure(ours / theirs)}x")
    bench.report.target("Throughput: ratio to the peer", ours / theirs, "at least", 6, "x")


def models(bench: Bench) -> None:
    """the files under --models beside the peer"""
    start_section("Models", "Each is sent alone, without side files.")
    paths = [path for path in bench.models.rglob("*") if path.suffix.lower() in SELF_CONTAINED]
    compare_all(bench, sorted(paths), "Models")
