"""Small inputs that would be endless or huge if the service believed them."""

import gzip
import io
import json
import struct
import zipfile
import zlib

from inputs import gltf, meshes

SPACES, REPEATS = b" " * (16 << 20), 320  # 5 GiB


def scene(modules: dict) -> bytes:
    return json.dumps({"modules": modules, "objects": [{"module": "m0"}]}).encode()


def multiplying_modules() -> bytes:
    levels = {f"m{i}": {"children": [{"module": f"m{i + 1}"}] * 10} for i in range(10)}
    return scene(levels | {"m10": {"shape": "box"}})


def swelling_zip() -> bytes:
    packer, packed = zlib.compressobj(wbits=-15), io.BytesIO()
    block = packer.compress(SPACES) + packer.flush(zlib.Z_FULL_FLUSH)
    member = zipfile.ZipInfo("model.obj")
    with zipfile.ZipFile(packed, "w") as archive:
        # Deflating it all would be slow, so one block is repeated and the directory set to match.
        archive.writestr(member, block * REPEATS + packer.flush())
        member.compress_type, member.file_size = zipfile.ZIP_DEFLATED, len(SPACES) * REPEATS
    return packed.getvalue()


def huge_texture() -> bytes:
    png = bytearray(gltf.texture((0, 0, 0), 0, "png", side=8))
    struct.pack_into(">II", png, 16, 60_000, 60_000)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    return gltf.glb(meshes.smooth(1000), gltf.BASE_COLOUR, [bytes(png)])


def long_accessors() -> bytes:
    accessors = [
        {"bufferView": 0, "componentType": gltf.FLOAT, "count": 10**8, "type": "VEC3"},
        {"bufferView": 1, "componentType": gltf.UNSIGNED_INT, "count": 3 * 10**8, "type": "SCALAR"},
    ]
    return gltf.glb(meshes.scan(1000), accessors=accessors)


SCENES = {
    "a cycle of modules": lambda: scene({"m0": {"module": "m1"}, "m1": {"module": "m0"}}),
    "a missing module": lambda: scene({"m0": {"module": "m1"}}),
    "ten billion instances": multiplying_modules,
}
MODELS = {
    "a ZIP of 5 GiB": swelling_zip,
    "a gzip of 5 GiB": lambda: gzip.compress(SPACES) * REPEATS,
    "a texture of 60,000 px": huge_texture,
    "a cycle of glTF nodes": lambda: gltf.glb(
        meshes.scan(1000), nodes=[{"children": [1]}, {"mesh": 0, "children": [0]}]
    ),
    "accessors past their buffer": long_accessors,
}
