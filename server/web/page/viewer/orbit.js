/**
 * A camera that circles a point. It becomes an explicit `eye` and `target`: were it sent as
 * `azimuth` and `elevation`, the daemon would fit each frame anew, and the model would pulse.
 */
import { addScaled, axesAt, dot, subtract } from "../common/algebra.js";
import { clampElevation } from "../common/gestures.js";

/** @import { Dump, Vector } from "../common/types.js" */

const SIGNIFICANT_DIGITS = 5;
const ZOOM_RANGE = 1e4;

export class Orbit {
  #zoom = 1;
  #camera;
  #target;
  #distance;
  #azimuth;
  #elevation;

  /** @param {Dump} dump Of the picture to start from. */
  constructor({ camera, matrices }) {
    const [right, , back] = matrices.eye_from_world.map((row) => row.slice(0, 3));
    const front = axesAt(camera.up, 0, 0);
    const [x, y, z] = [front.right, front.up, front.back].map((axis) => dot(back, axis));
    const isAtPole = Math.hypot(x, z) < 1e-6;
    this.#camera = camera;
    this.#target = camera.target;
    this.#distance = Math.hypot(...subtract(camera.eye, camera.target));
    this.#elevation = clampElevation(Math.atan2(y, Math.hypot(x, z)));
    this.#azimuth = isAtPole
      ? Math.atan2(-dot(right, front.back), dot(right, front.right))
      : Math.atan2(x, z);
  }

  get #axes() {
    return axesAt(this.#camera.up, this.#azimuth, this.#elevation);
  }

  /** The height that the picture spans at the target, in world units. */
  get #height() {
    const { ortho_height, fov } = this.#camera;
    return (ortho_height ?? 2 * this.#distance * Math.tan((fov * Math.PI) / 360)) / this.#zoom;
  }

  /** @param {import("../common/gestures.js").Move} move */
  move({ turn = [0, 0], slide = [0, 0], zoom = 1 }) {
    this.#azimuth += turn[0];
    this.#elevation = clampElevation(this.#elevation + turn[1]);
    this.#zoom = Math.max(1 / ZOOM_RANGE, Math.min(ZOOM_RANGE, this.#zoom * zoom));
    const { right, up } = this.#axes;
    const across = addScaled(this.#target, right, -slide[0] * this.#height);
    this.#target = addScaled(across, up, slide[1] * this.#height);
  }

  /** @returns {Record<string, string>} */
  options() {
    const isOrthographic = this.#camera.projection === "orthographic";
    const distance = isOrthographic ? this.#distance : this.#distance / this.#zoom;
    const decimals = SIGNIFICANT_DIGITS - Math.ceil(Math.log10(Math.min(distance, this.#height)));
    /** @param {Vector} values */
    const text = (values) =>
      values.map((value) => Number(value.toFixed(Math.max(0, Math.min(100, decimals))))).join();
    return {
      eye: text(addScaled(this.#target, this.#axes.back, distance)),
      target: text(this.#target),
      ...(isOrthographic && { ortho_height: text([this.#height]) }),
    };
  }
}
