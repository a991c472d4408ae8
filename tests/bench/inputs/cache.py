"""Inputs by name, made when first wanted and kept in the build folder."""

import json
from pathlib import Path

from harness.places import BUILD
from inputs import gltf, meshes, scenes, writers

FOLDER = BUILD / "bench/inputs"
WRITERS = writers.WRITERS | gltf.WRITERS
LAST_EDIT = max(source.stat().st_mtime for source in Path(__file__).parent.glob("*.py"))


def model(kind: str, count: int, ending: str = "json") -> Path:
    """A kind of mesh or scene, with about `count` of its elements, in the format of `ending`."""
    path = FOLDER / f"{kind}-{count}.{ending}"
    if path.exists() and path.stat().st_mtime > LAST_EDIT:
        return path
    if kind in scenes.KINDS:
        data = json.dumps(scenes.KINDS[kind](count)).encode()
    else:
        data = WRITERS[ending](meshes.KINDS[kind](count))
    FOLDER.mkdir(parents=True, exist_ok=True)
    unfinished = FOLDER / "unfinished"
    unfinished.write_bytes(data)
    return unfinished.replace(path)
