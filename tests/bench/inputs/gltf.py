"""A mesh as GLB: bare, textured or blended."""

import io
import json
import struct
from collections.abc import Sequence

import numpy as np
from PIL import Image

from inputs.meshes import Mesh

FLOAT, UNSIGNED_INT = 5126, 5125
BASE_COLOUR = {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}
FIVE_MAPS = {
    "pbrMetallicRoughness": {
        "baseColorTexture": {"index": 0},
        "metallicRoughnessTexture": {"index": 1},
    },
    "normalTexture": {"index": 2},
    "occlusionTexture": {"index": 3},
    "emissiveTexture": {"index": 4},
    "emissiveFactor": [1, 1, 1],
}
BLENDED = {
    "pbrMetallicRoughness": {"baseColorFactor": [0.2, 0.5, 0.9, 0.4], "metallicFactor": 0},
    "alphaMode": "BLEND",
    "doubleSided": True,
}


def glb(
    mesh: Mesh, material: dict | None = None, images: Sequence[bytes] = (), **keys: object
) -> bytes:
    """`keys` replace those of the document's top level."""
    views, accessors, buffer = [], [], bytearray()

    def add_view(data: bytes) -> int:
        views.append({"buffer": 0, "byteOffset": len(buffer), "byteLength": len(data)})
        buffer.extend(data + bytes(-len(data) % 4))
        return len(views) - 1

    def add_accessor(array: np.ndarray, component: int, kind: str) -> int:
        limits = {"min": array.min(0).tolist(), "max": array.max(0).tolist()}
        layout = {"componentType": component, "count": len(array), "type": kind}
        accessors.append({"bufferView": add_view(array.tobytes()), **layout, **limits})
        return len(accessors) - 1

    arrays = {"POSITION": mesh.points, "NORMAL": mesh.normals, "TEXCOORD_0": mesh.uvs}
    primitive = {
        "attributes": {
            name: add_accessor(array, FLOAT, f"VEC{array.shape[1]}")
            for name, array in arrays.items()
            if array is not None
        },
        "indices": add_accessor(mesh.faces.astype("<u4").reshape(-1, 1), UNSIGNED_INT, "SCALAR"),
    }
    document = {"asset": {"version": "2.0"}, "scene": 0, "scenes": [{"nodes": [0]}]}
    if material:
        primitive["material"], document["materials"] = 0, [material]
    if images:
        document["textures"] = [{"source": i} for i in range(len(images))]
        document["images"] = [
            {"bufferView": add_view(image), "mimeType": f"image/{kind}"}
            for image in images
            for kind in ["png" if image.startswith(b"\x89PNG") else "jpeg"]
        ]
    document |= {"nodes": [{"mesh": 0}], "meshes": [{"primitives": [primitive]}]}
    document |= {"buffers": [{"byteLength": len(buffer)}], "bufferViews": views}
    text = json.dumps(document | {"accessors": accessors} | keys).encode()
    text += b" " * (-len(text) % 4)
    chunks = struct.pack("<I4s", len(text), b"JSON") + text
    chunks += struct.pack("<I4s", len(buffer), b"BIN") + buffer
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def texture(mean: Sequence[int], contrast: int, image_format: str, side: int = 2048) -> bytes:
    """Noise at every scale, which packs about as well as a photograph."""
    random, texels = np.random.default_rng(mean), np.full((side, side, 3), mean, float)
    for cells, weight in ((8, 1), (32, 0.6), (128, 0.4), (512, 0.2)):
        noise = Image.fromarray(random.integers(0, 256, (cells, cells, 3), np.uint8))
        texels += weight * contrast * (np.asarray(noise.resize((side, side))) / 128 - 1)
    packed = io.BytesIO()
    Image.fromarray(texels.clip(0, 255).astype(np.uint8)).save(packed, image_format, quality=85)
    return packed.getvalue()


def with_five_maps(mesh: Mesh) -> bytes:
    maps = [(170, 130, 90), (0, 130, 90), (128, 128, 250), (220, 220, 220), (5, 5, 5)]
    contrasts = [60, 50, 25, 25, 8]
    images = [texture(*recipe, "jpeg") for recipe in zip(maps, contrasts, strict=True)]
    return glb(mesh, FIVE_MAPS, images)


WRITERS = {
    "glb": glb,
    "jpeg.glb": lambda mesh: glb(mesh, BASE_COLOUR, [texture((170, 130, 90), 60, "jpeg")]),
    "png.glb": lambda mesh: glb(mesh, BASE_COLOUR, [texture((170, 130, 90), 60, "png")]),
    "five-maps.glb": with_five_maps,
    "blended.glb": lambda mesh: glb(mesh, BLENDED),
}
