"""Scenes of instances and terrain."""

import math

from inputs import meshes, writers


def instances(count: int, share_in_view: float = 1) -> dict:
    """Copies of a 1,000-triangle mesh in a square, all of which the camera sees unless moved."""
    side = math.ceil(count**0.5)

    def copy(index: int) -> dict:
        row, column = divmod(index, side)
        aside = 0 if index < count * share_in_view else 100 * side
        place = [8 * (column - side / 2) + aside, 8 * (row - side / 2), 0]
        return {"module": "knot", "transform": [{"rotate_y": index % 360}, {"translate": place}]}

    return {
        "camera": {"eye": [0, 0, 16 * side], "target": [0, 0, 0]},
        "modules": {"knot": writers.scene_node(meshes.scan(1000))},
        "objects": [copy(index) for index in range(count)],
    }


def instances_mostly_aside(count: int) -> dict:
    return instances(count, 0.1)


def rows(count: int, share_in_view: float = 1) -> dict:
    """The same square as copies of one row, so that there is little JSON to parse."""
    scene, side = instances(count), math.ceil(count**0.5)
    scene["modules"]["row"] = {"children": scene["objects"][:side]}

    def copy(row: int) -> dict:
        aside = 0 if row < side * share_in_view else 100 * side
        return {"module": "row", "transform": [{"translate": [aside, 8 * row, 0]}]}

    return scene | {"objects": [copy(row) for row in range(side)]}


def rows_mostly_aside(count: int) -> dict:
    return rows(count, 0.1)


def terrain(triangles: int) -> dict:
    steps = round((triangles / 2) ** 0.5)
    extent = {"x": [-3, 3], "y": [-3, 3], "steps": [steps, steps]}
    return {"objects": [{"shape": "terrain", "z": "cos(x^2 + y^2) / 2", **extent}]}


KINDS = {
    make.__name__: make
    for make in (instances, instances_mostly_aside, rows, rows_mostly_aside, terrain)
}
