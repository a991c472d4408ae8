"""The stock stack that Frustum is measured against: Assimp, llvmpipe and libpng."""

import io
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from harness.places import PEER
from harness.timing import BenchError, output_of

LEAST_OVERLAP = 0.98


@dataclass(frozen=True)
class PeerRun:
    figures: dict  # as peer/main.c prints them
    png: bytes

    def same_work(self, nudge: int = 0) -> dict:
        """Options for the peer's picture. Each `nudge` gives a view that no cache has seen."""
        eye, target = np.array(self.figures["eye"]), np.array(self.figures["target"])
        eye[0] += 1e-4 * nudge * (eye[0] - target[0])
        camera = {"eye": ",".join(map(str, eye)), "target": ",".join(map(str, target))}
        return camera | {"up": "y", "fov": 30, "size": self.figures["size"], "ao": "false"}

    def check_silhouette(self, png: bytes) -> None:
        ours, theirs = alpha_of(png), alpha_of(self.png)
        overlap = np.minimum(ours, theirs).sum() / max(np.maximum(ours, theirs).sum(), 1)
        if overlap < LEAST_OVERLAP:
            raise BenchError(f"the silhouettes overlap by only {overlap:.3f}")


def alpha_of(png: bytes) -> np.ndarray:
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGBA").getchannel("A"))


def run_peer(path: Path, size: int = 512, runs: int = 5, *, one_core: bool = False) -> PeerRun:
    env = os.environ | {"GALLIUM_DRIVER": "llvmpipe", "LIBGL_ALWAYS_SOFTWARE": "1"}
    if one_core:
        env["LP_NUM_THREADS"] = "0"
    with tempfile.NamedTemporaryFile() as picture:
        figures = output_of(PEER, "draw", path, picture.name, str(size), str(runs), env=env)
        return PeerRun(json.loads(figures), picture.read())


def libpng_default_bytes(png: bytes) -> int:
    with tempfile.NamedTemporaryFile() as picture:
        Path(picture.name).write_bytes(png)
        return int(output_of(PEER, "repack", picture.name))
