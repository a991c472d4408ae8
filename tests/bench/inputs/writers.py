"""A mesh as the bytes of each format but glTF."""

import gzip
import io
import json
import struct
import zipfile

import numpy as np

from inputs.meshes import Mesh, unit

XYZ = "%.7g %.7g %.7g"
XML = '<?xml version="1.0" encoding="UTF-8"?>\n'


def rows(array: np.ndarray, pattern: str) -> str:
    batches = np.array_split(array, len(array) // 10_000 + 1)
    return "".join(f"{pattern}\n" * len(batch) % tuple(batch.ravel().tolist()) for batch in batches)


def zipped(members: dict[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def facets(mesh: Mesh) -> np.ndarray:
    corners = mesh.points[mesh.faces]
    normals = unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return np.hstack([normals, corners.reshape(-1, 9)])


def stl(mesh: Mesh) -> bytes:
    records = np.zeros(len(mesh.faces), [("floats", "<f4", 12), ("attribute", "<u2")])
    records["floats"] = facets(mesh)
    return bytes(80) + struct.pack("<I", len(records)) + records.tobytes()


def ascii_stl(mesh: Mesh) -> bytes:
    vertices = "      vertex %e %e %e\n" * 3
    facet = f"  facet normal %e %e %e\n    outer loop\n{vertices}    endloop\n  endfacet"
    return f"solid mesh\n{rows(facets(mesh), facet)}endsolid mesh\n".encode()


def obj(mesh: Mesh) -> bytes:
    text, corners = rows(mesh.points, f"v {XYZ}"), mesh.faces.shape[1]
    keyword = "l" if corners == 2 else "f"
    if mesh.uvs is None:
        return (text + rows(mesh.faces + 1, keyword + " %d" * corners)).encode()
    text += rows(mesh.uvs, "vt %.6f %.6f") + rows(mesh.normals, "vn %.4f %.4f %.4f")
    return (text + rows(np.repeat(mesh.faces + 1, 3, 1), keyword + " %d/%d/%d" * corners)).encode()


def ply_header(mesh: Mesh, encoding: str, rest: str) -> str:
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    return (
        f"ply\nformat {encoding} 1.0\nelement vertex {len(mesh.points)}\n{axes}{rest}end_header\n"
    )


def ply_faces(mesh: Mesh) -> str:
    return f"element face {len(mesh.faces)}\nproperty list uchar int vertex_indices\n"


def ply(mesh: Mesh) -> bytes:
    records = np.zeros(len(mesh.faces), [("count", "u1"), ("indices", "<i4", 3)])
    records["count"], records["indices"] = 3, mesh.faces
    header = ply_header(mesh, "binary_little_endian", ply_faces(mesh))
    return header.encode() + mesh.points.tobytes() + records.tobytes()


def coloured_points_ply(mesh: Mesh) -> bytes:
    records = np.zeros(len(mesh.points), [("position", "<f4", 3), ("colour", "u1", 3)])
    records["position"], records["colour"] = mesh.points, 128 + 100 * np.sin(mesh.points)
    colours = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    return ply_header(mesh, "binary_little_endian", colours).encode() + records.tobytes()


def point_and_face_rows(mesh: Mesh) -> str:
    return rows(mesh.points, XYZ) + rows(mesh.faces, "3 %d %d %d")


def ascii_ply(mesh: Mesh) -> bytes:
    return (ply_header(mesh, "ascii", ply_faces(mesh)) + point_and_face_rows(mesh)).encode()


def off(mesh: Mesh) -> bytes:
    return f"OFF\n{len(mesh.points)} {len(mesh.faces)} 0\n{point_and_face_rows(mesh)}".encode()


def three_mf(mesh: Mesh) -> bytes:
    package = "http://schemas.openxmlformats.org/package/2006"
    printing = "http://schemas.microsoft.com/3dmanufacturing"
    vertices = rows(mesh.points, '<vertex x="%.7g" y="%.7g" z="%.7g"/>')
    triangles = rows(mesh.faces, '<triangle v1="%d" v2="%d" v3="%d"/>')
    types = f"""{XML}<Types xmlns="{package}/content-types">
<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
<Default Extension="model" ContentType="application/vnd.ms-package.3dmanufacturing-3dmodel+xml"/>
</Types>"""
    relationships = f"""{XML}<Relationships xmlns="{package}/relationships">
<Relationship Target="/3D/3dmodel.model" Id="rel0" Type="{printing}/2013/01/3dmodel"/>
</Relationships>"""
    model = f"""{XML}<model unit="millimeter" xmlns="{printing}/core/2015/02">
<resources><object id="1" type="model"><mesh>
<vertices>\n{vertices}</vertices><triangles>\n{triangles}</triangles>
</mesh></object></resources><build><item objectid="1"/></build></model>"""
    return zipped(
        {"[Content_Types].xml": types, "_rels/.rels": relationships, "3D/3dmodel.model": model}
    )


def amf(mesh: Mesh) -> bytes:
    vertex = "<vertex><coordinates><x>%.7g</x><y>%.7g</y><z>%.7g</z></coordinates></vertex>"
    triangle = "<triangle><v1>%d</v1><v2>%d</v2><v3>%d</v3></triangle>"
    return f"""{XML}<amf unit="millimeter"><object id="0"><mesh>
<vertices>{rows(mesh.points, vertex)}</vertices><volume>{rows(mesh.faces, triangle)}</volume>
</mesh></object></amf>""".encode()


def collada(mesh: Mesh) -> bytes:
    axes = "".join(f'<param name="{axis}" type="float"/>' for axis in "XYZ")
    return f"""{XML}<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<library_geometries><geometry id="shape"><mesh><source id="points">
<float_array id="numbers" count="{mesh.points.size}">{rows(mesh.points, XYZ)}</float_array>
<technique_common><accessor source="#numbers" count="{len(mesh.points)}" stride="3">{axes}
</accessor></technique_common></source>
<vertices id="vertices"><input semantic="POSITION" source="#points"/></vertices>
<triangles count="{len(mesh.faces)}"><input semantic="VERTEX" source="#vertices" offset="0"/>
<p>{rows(mesh.faces, "%d %d %d")}</p></triangles></mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="scene"><node><instance_geometry url="#shape"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#scene"/></scene>
</COLLADA>""".encode()


def module_file(mesh: Mesh) -> bytes:
    return rows(mesh.points[mesh.faces], "\n".join(["polygon 3", XYZ, XYZ, XYZ])).encode()


def mesh_table(mesh: Mesh) -> bytes:
    def numbered(array: np.ndarray) -> np.ndarray:
        return np.column_stack([np.arange(len(array)) + 1, array])

    points = rows(numbered(mesh.points), f"%d {XYZ}")
    faces = rows(numbered(mesh.faces + 1), "%d 1 3 %d %d %d")
    return f"{len(mesh.points)}\n{len(mesh.faces)}\n1\n{points}{faces}".encode()


def scene_node(mesh: Mesh) -> dict:
    vertices = mesh.points.astype(float).round(6).tolist()
    return {"mesh": {"vertices": vertices, "polygons": mesh.faces.tolist()}}


WRITERS = {
    "stl": stl,
    "ascii.stl": ascii_stl,
    "stl.gz": lambda mesh: gzip.compress(stl(mesh), 6, mtime=0),
    "obj": obj,
    "obj.zip": lambda mesh: zipped({"model.obj": obj(mesh)}),
    "ply": ply,
    "ascii.ply": ascii_ply,
    "points.ply": coloured_points_ply,
    "off": off,
    "3mf": three_mf,
    "amf": amf,
    "dae": collada,
    "mod": module_file,
    "mesh": mesh_table,
    "json": lambda mesh: json.dumps({"objects": [scene_node(mesh)]}).encode(),
}
