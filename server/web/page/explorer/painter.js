/** Draws a figure on a canvas, far polygons first. The colours are the style sheet's. */
import { cross, dot, normalize, subtract } from "../common/algebra.js";
import { CORNERS, EYE_POINT } from "./figure.js";

/** @import { Figure } from "./figure.js" */
/** @import { Layout } from "./layout.js" */
/** @import { Vector } from "../common/types.js" */

const FEW = 600;
const LIGHT = normalize([-0.4, -0.7, 0.6]);
const OPACITY = { kept: 0.9, clipped: 0.14, culled: 0.5 };
const AXIS_PIXELS = 24;

/** @param {Vector} point */
const isPlaced = (point) => Number.isFinite(point[0]);

export class Painter {
  #pen;
  #style;

  /**
   * Sizes and clears the canvas.
   * @param {HTMLCanvasElement} canvas
   */
  constructor(canvas) {
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    canvas.width = this.width * devicePixelRatio;
    canvas.height = this.height * devicePixelRatio;
    this.#style = getComputedStyle(canvas);
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(this.#pen, { lineJoin: "round", textAlign: "center", textBaseline: "middle" });
    this.#pen.font = `11px ${this.#style.getPropertyValue("--mono")}`;
  }

  /**
   * @param {Figure} figure
   * @param {Layout} layout In pixels, with y downwards and z towards the viewer.
   */
  paint(figure, { points, axes, labels }) {
    this.#faces(figure.faces, points);
    this.#dots(figure.dots, points);
    this.#frustum(points);
    for (const { point, text } of labels) {
      const [x, y] = points[point];
      const half = this.#pen.measureText(text).width / 2 + 4;
      const outside = x + Math.sign(x - this.width / 2) * half;
      const inSight = Math.max(half, Math.min(this.width - half, outside));
      this.#text(text, inSight, y + (y > this.height / 2 ? 12 : -12), "muted");
    }
    this.#axes(axes);
    const [x, y] = points[points.length - 1];
    this.#disc(x, y, 7, "surface");
    this.#disc(x, y, 5, "chosen");
  }

  /** @param {string} name */
  #color(name) {
    return this.#style.getPropertyValue(`--${name}`);
  }

  /** @param {Vector[]} corners */
  #outline(corners) {
    this.#pen.beginPath();
    for (const [x, y] of corners) this.#pen.lineTo(x, y);
    this.#pen.closePath();
  }

  /** @type {(x: number, y: number, radius: number, color: string) => void} */
  #disc(x, y, radius, color) {
    this.#pen.beginPath();
    this.#pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.#pen.fillStyle = this.#color(color);
    this.#pen.fill();
  }

  /** @type {(text: string, x: number, y: number, color: string) => void} */
  #text(text, x, y, color) {
    Object.assign(this.#pen, { lineWidth: 4, strokeStyle: this.#color("surface") });
    this.#pen.strokeText(text, x, y);
    this.#pen.fillStyle = this.#color(color);
    this.#pen.fillText(text, x, y);
  }

  /** @type {(dots: Figure["dots"], points: Vector[]) => void} */
  #dots(dots, points) {
    const size = dots.length < FEW ? 4 : 1.3;
    this.#pen.globalAlpha = dots.length < FEW ? 1 : 0.3;
    for (const color of ["kept", "clipped"]) {
      this.#pen.fillStyle = this.#color(color);
      for (const { point, fate } of dots)
        if (fate === color)
          this.#pen.fillRect(points[point][0] - size / 2, points[point][1] - size / 2, size, size);
    }
    this.#pen.globalAlpha = 1;
  }

  /** @type {(faces: Figure["faces"], points: Vector[]) => void} */
  #faces(faces, points) {
    const pen = this.#pen;
    const colors = Object.fromEntries(
      Object.keys(OPACITY).map((fate) => [fate, this.#color(fate)]),
    );
    const placed = faces
      .map(({ corners, fate }) => {
        const outline = corners.map((corner) => points[corner]);
        const depth = outline.reduce((sum, point) => sum + point[2], 0) / outline.length;
        return { outline, fate, depth };
      })
      .filter(({ depth }) => Number.isFinite(depth))
      .sort((a, b) => a.depth - b.depth);
    // A few polygons are outlined and see-through. Many would blur that way, so they are solid.
    const isDense = placed.length > FEW;
    const surface = this.#color("surface");
    for (const { outline, fate } of placed) {
      const [a, b, c] = outline;
      const lit = Math.abs(dot(LIGHT, normalize(cross(subtract(b, a), subtract(c, a))))) || 0;
      this.#outline(outline);
      if (isDense && fate !== "clipped") {
        Object.assign(pen, { globalAlpha: 1, fillStyle: surface });
        pen.fill();
      }
      pen.fillStyle = pen.strokeStyle = colors[fate];
      pen.globalAlpha = OPACITY[fate] * (1 - 0.65 * lit);
      pen.fill();
      if (isDense) continue;
      pen.globalAlpha = 1;
      pen.setLineDash({ kept: [], clipped: [5, 3], culled: [1.5, 2.5] }[fate]);
      pen.stroke();
    }
    pen.globalAlpha = 1;
    pen.setLineDash([]);
  }

  /** @param {Vector[]} points */
  #frustum(points) {
    const pen = this.#pen;
    pen.strokeStyle = this.#color("muted");
    for (let corner = 0; corner < CORNERS; corner++) {
      const isNear = corner < CORNERS / 2;
      const neighbours = [1, 2, 4].filter((bit) => !(corner & bit)).map((bit) => corner | bit);
      for (const other of isNear ? [...neighbours, EYE_POINT] : neighbours) {
        pen.globalAlpha = other === EYE_POINT ? 0.3 : 0.9;
        this.#outline([points[corner], points[other]].filter(isPlaced));
        pen.stroke();
      }
    }
    pen.globalAlpha = 1;
    this.#disc(points[EYE_POINT][0], points[EYE_POINT][1], 3, "muted");
  }

  /** @param {Vector[]} axes */
  #axes(axes) {
    const origin = [this.width - 2 * AXIS_PIXELS, this.height - 1.8 * AXIS_PIXELS];

    axes.forEach((axis, i) => {
      /** @param {number} length */
      const along = (length) => origin.map((value, j) => value + axis[j] * length);
      const [x, y] = along(AXIS_PIXELS + 9);
      Object.assign(this.#pen, { lineWidth: 1.5, strokeStyle: this.#color(`axis-${"xyz"[i]}`) });
      this.#outline([origin, along(AXIS_PIXELS)]);
      this.#pen.stroke();
      this.#text("xyz"[i], x, y, `axis-${"xyz"[i]}`);
    });
  }
}
