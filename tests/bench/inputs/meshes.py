"""Seeded meshes of any size, with the traits of real ones that decide a renderer's speed."""

from dataclasses import dataclass, replace

import numpy as np


@dataclass(frozen=True)
class Mesh:
    points: np.ndarray
    faces: np.ndarray  # a row each: of one corner for points, two for lines, three or four
    normals: np.ndarray | None = None
    uvs: np.ndarray | None = None


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-30)


def knot_surface(along: np.ndarray, around: np.ndarray) -> np.ndarray:
    """A thick, lumpy trefoil. It hides parts of itself, and fills a picture as a statue does."""

    def spine(angle: np.ndarray) -> np.ndarray:
        reach = 2 + np.cos(3 * angle)
        return np.stack(
            [reach * np.cos(2 * angle), reach * np.sin(2 * angle), 1.3 * np.sin(3 * angle)], -1
        )

    centre = spine(along)
    tangent = unit(spine(along + 1e-4) - centre)
    side = unit(np.cross(tangent, [0, 0, 1]))
    outward = np.cos(around)[:, None] * side + np.sin(around)[:, None] * np.cross(tangent, side)
    radius = (
        0.85
        + 0.08 * np.sin(17 * along + 2 * np.sin(3 * around))
        + 0.02 * np.sin(71 * along + 3 * around) * np.sin(11 * around)
    )
    return centre + radius[:, None] * outward


def quads(triangles: int) -> Mesh:
    """As a modelling program saves a surface: quads in rows, with normals and UVs."""
    columns = round((triangles / 14) ** 0.5)
    rows = round(triangles / 2 / columns)
    row, column = np.divmod(np.arange(rows * columns), columns)
    jitter = np.random.default_rng(1).uniform(-0.3, 0.3, (2, len(row)))
    uvs = np.stack([(row + jitter[0]) / rows, (column + jitter[1]) / columns], -1)
    points = knot_surface(*(2 * np.pi * uvs.T))
    corners = [(0, 0), (0, 1), (1, 1), (1, 0)]
    faces = np.stack([(row + a) % rows * columns + (column + b) % columns for a, b in corners], -1)
    normals = unit(np.cross(*(points[faces[:, i + 2]] - points[faces[:, i]] for i in (0, 1))))
    mirrored_uvs = np.abs(2 * uvs - 1)  # so that the closed surface has no seam
    return Mesh(points.astype("<f4"), faces, normals.astype("<f4"), mirrored_uvs.astype("<f4"))


def smooth(triangles: int) -> Mesh:
    """The quads, each cut along either diagonal."""
    mesh = quads(triangles)
    is_turned = np.random.default_rng(2).random(len(mesh.faces)) < 0.5
    faces = np.where(is_turned[:, None], np.roll(mesh.faces, 1, axis=1), mesh.faces)
    return replace(mesh, faces=faces[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3))


def renumbered(mesh: Mesh, point_order: np.ndarray, face_order: np.ndarray) -> Mesh:
    return Mesh(mesh.points[point_order], np.argsort(point_order)[mesh.faces[face_order]])


def scan(triangles: int) -> Mesh:
    """Bare positions, in patches of a few hundred triangles with no order in or among them."""
    mesh, random = smooth(triangles), np.random.default_rng(3)
    cells = np.floor(mesh.points * (triangles / 50_000) ** 0.5).astype(int)
    patch = cells @ [73856093, 19349663, 83492791] % 1000003
    point_order = np.argsort(patch + random.random(len(patch)))
    face_order = np.argsort(patch[mesh.faces[:, 0]] + random.random(len(mesh.faces)))
    return renumbered(mesh, point_order, face_order)


def shuffled(triangles: int) -> Mesh:
    """The worst order for a cache: neither vertices nor triangles follow their neighbours."""
    mesh, random = smooth(triangles), np.random.default_rng(4)
    return renumbered(mesh, *(random.permutation(len(rows)) for rows in (mesh.points, mesh.faces)))


def cad(triangles: int) -> Mesh:
    """49 rods on a disc, cut as CAD programs cut them: into slivers as long as the part."""
    rods = [(x, z, 0.3, 3 + (3 * x + 5 * z) % 4) for x in range(-3, 4) for z in range(-3, 4)]
    cylinders = [*rods, (0, 0, 5, 0.5)]
    segments = triangles // (4 * len(cylinders)) + 1
    step = np.arange(segments)
    angle, after = 2 * np.pi * step / segments, (step + 1) % segments
    cap = np.stack([0 * step, step, after], -1)[1:-1]
    wall = np.stack([step, step + segments, after, after, step + segments, after + segments], -1)
    faces = np.vstack([cap, wall.reshape(-1, 3), cap[:, ::-1] + segments])
    rings = [
        np.stack([x + radius * np.cos(angle), np.full(segments, y), z + radius * np.sin(angle)], -1)
        for x, z, radius, height in cylinders
        for y in (height / 100, height)
    ]
    all_faces = [faces + 2 * segments * i for i in range(len(cylinders))]
    return Mesh(np.vstack(rings).astype("<f4"), np.vstack(all_faces))


def lines(count: int) -> Mesh:
    mesh = quads(count)
    return Mesh(mesh.points, mesh.faces[:, [0, 1, 0, 3]].reshape(-1, 2))


def cloud(count: int) -> Mesh:
    points = scan(2 * count).points
    return Mesh(points, np.arange(len(points))[:, None])


KINDS = {make.__name__: make for make in (quads, smooth, scan, shuffled, cad, lines, cloud)}
