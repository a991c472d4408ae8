/** Vectors and matrices, as the API writes them: arrays, and arrays of rows. */

/** @import { Matrix, Vector } from "./types.js" */

export const IDENTITY = [0, 1, 2, 3].map((row) => [0, 1, 2, 3].map((column) => +(row === column)));

/** @type {(a: Vector, b: Vector) => number} */
export const dot = (a, b) => a.reduce((sum, value, i) => sum + value * b[i], 0);

/** @type {(a: Vector, b: Vector, factor: number) => Vector} */
export const addScaled = (a, b, factor) => a.map((value, i) => value + b[i] * factor);

/** @type {(a: Vector, b: Vector) => Vector} */
export const subtract = (a, b) => addScaled(a, b, -1);

/** @type {(a: Vector, b: Vector) => Vector} */
export const cross = ([ax, ay, az], [bx, by, bz]) => [
  ay * bz - az * by,
  az * bx - ax * bz,
  ax * by - ay * bx,
];

/** @type {(vector: Vector) => Vector} */
export const normalize = (vector) => addScaled([0, 0, 0], vector, 1 / Math.hypot(...vector));

/** @type {(matrix: Matrix, vector: Vector) => Vector} A vector of three is taken as a point. */
export const apply = (matrix, [x, y, z, w = 1]) =>
  matrix.map((row) => row[0] * x + row[1] * y + row[2] * z + row[3] * w);

/** @type {(vector: Vector) => Vector} */
export const divide = ([x, y, z, w]) => [x / w, y / w, z / w];

/** @type {(a: Matrix, b: Matrix) => Matrix} */
export const multiply = (a, b) =>
  a.map((row) => row.map((_, j) => row.reduce((sum, value, k) => sum + value * b[k][j], 0)));

/**
 * By Gauss-Jordan elimination. The inverse of a singular matrix is not finite.
 * @param {Matrix} matrix
 */
export function invert(matrix) {
  let rows = matrix.map((row, i) => [...row, ...IDENTITY[i]]);
  for (let i = 0; i < 4; i++) {
    const rest = rows.slice(i).sort((a, b) => Math.abs(b[i]) - Math.abs(a[i]));
    const pivot = rest[0].map((value) => value / rest[0][i]);
    rows = [...rows.slice(0, i), ...rest].map((row, j) =>
      j === i ? pivot : addScaled(row, pivot, -row[i]),
    );
  }
  return rows.map((row) => row.slice(4));
}

/**
 * The axes of a camera at a bearing, in radians, with the renderer's idea of where the front is.
 * @param {Vector} worldUp
 * @param {number} azimuth
 * @param {number} elevation
 */
export function axesAt(worldUp, azimuth, elevation) {
  const zenith = normalize(worldUp);
  const across = cross([1, 0, 0], zenith);
  const front = Math.hypot(...across) > 1e-7 ? normalize(across) : [0, 0, 1];
  /** @type {(from: Vector, to: Vector, angle: number) => Vector} */
  const turn = (from, to, angle) =>
    from.map((value, i) => value * Math.cos(angle) + to[i] * Math.sin(angle));
  const level = turn(front, cross(zenith, front), azimuth);
  const back = turn(level, zenith, elevation);
  const right = cross(zenith, level);
  return { right, up: cross(back, right), back };
}
