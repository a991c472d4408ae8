/**
 * Puts a figure into one space, and then on show: turned so that the camera looks the same way in
 * every space, centred, and scaled to a diagram of height 1.
 */
import { apply, axesAt, divide, dot, normalize } from "../common/algebra.js";
import { formatNumber } from "../common/format.js";
import { CORNERS, EYE_POINT, NOWHERE } from "./figure.js";
import { DIVIDED, EYE, MODEL, SPACE_NAMES, WORLD, spaceFromWorld } from "./spaces.js";

/** @import { Figure } from "./figure.js" */
/** @import { Vertex } from "./trace.js" */
/** @import { Dump, Vector } from "../common/types.js" */

/**
 * @typedef {object} Layout
 * @property {Vector[]} points The figure's, and last the chosen vertex. NaN where it has no place.
 * @property {Vector[]} axes The directions of the space's x, y and z.
 * @property {{point: number, text: string}[]} labels
 */

export const HOME_BEARING = { azimuth: 1.02, elevation: 0.34 };

const FILLED_SHARE = 0.8;
const FARTHEST = 30;

/**
 * Three rows, which take the space's coordinates to right, up and back.
 * @param {Dump} dump
 * @param {number} space
 */
function posture({ convention, camera, matrices, width, height }, space) {
  if (space <= WORLD) {
    const front = axesAt(camera.up, 0, 0);
    const [across] = matrices[`${SPACE_NAMES[convention][EYE]}_from_world`];
    const azimuth = Math.atan2(-dot(front.back, across), dot(front.right, across));
    const { right, up, back } = axesAt(camera.up, azimuth, 0);
    return [right, up, back];
  }
  const name = SPACE_NAMES[convention][space];
  const depth = name === "pixel" || name === "device" ? Math.max(width, height) : 1;
  const isRightHanded = space === EYE && convention === "opengl";
  return [
    [1, 0, 0],
    [0, name === "device" ? -1 : 1, 0],
    [0, 0, isRightHanded ? depth : -depth],
  ];
}

/**
 * The centre and the scale that fit the points into the diagram, seen from the home bearing.
 * @param {Vector[]} points
 * @param {number} aspect
 */
function fit(points, aspect) {
  const home = axesAt([0, 1, 0], HOME_BEARING.azimuth, HOME_BEARING.elevation);
  const axes = [home.right, home.up, home.back];
  const ranges = axes.map((axis) => {
    const along = points.map((point) => dot(axis, point)).filter(Number.isFinite);
    const low = along.reduce((a, b) => Math.min(a, b), Infinity);
    const high = along.reduce((a, b) => Math.max(a, b), -Infinity);
    return { middle: (low + high) / 2, length: high - low };
  });
  const middles = ranges.map(({ middle }) => middle);
  return {
    center: [0, 1, 2].map((i) =>
      dot(
        middles,
        axes.map((axis) => axis[i]),
      ),
    ),
    scale: FILLED_SHARE / (Math.max(ranges[0].length / aspect, ranges[1].length) || 1),
  };
}

/**
 * @param {Figure} figure
 * @param {Dump} dump
 * @param {Vertex} chosen
 * @param {number} space
 * @param {number} aspect The diagram's width over its height.
 * @returns {Layout}
 */
export function layOut(figure, dump, chosen, space, aspect) {
  const matrix = spaceFromWorld(dump, chosen.object, space);
  const inSpace = [...figure.points, chosen].map(({ world, place }) => {
    if (!world || (space === MODEL && place !== chosen.place)) return NOWHERE;
    const point = apply(matrix, world);
    if (space < DIVIDED) return point;
    return point[3] > 0 ? divide(point) : NOWHERE;
  });

  const rows = posture(dump, space);
  const turned = inSpace.map((point) => rows.map((row) => dot(row, point)));
  const { center, scale } = fit(space < DIVIDED ? turned : turned.slice(0, CORNERS), aspect);
  const points = turned.map((point) => {
    const shown = point.map((value, i) => (value - center[i]) * scale);
    return Math.hypot(...shown) < FARTHEST ? shown : NOWHERE;
  });

  /** @param {number} point */
  const cornerLabel = (point) => {
    const values = inSpace[point].map((value) => formatNumber(Number(value.toFixed(3)), 4));
    return { point, text: values.join(", ") };
  };
  return {
    points,
    axes: [0, 1, 2].map((i) => normalize(rows.map((row) => row[i]))),
    labels:
      space < DIVIDED ? [{ point: EYE_POINT, text: "eye" }] : [0, CORNERS - 1].map(cornerLabel),
  };
}
