/** The scene and the frustum in one space, seen from outside. It morphs from space to space. */
import { addScaled, axesAt, dot, subtract } from "../common/algebra.js";
import { element, fill, onResize } from "../common/dom.js";
import { formatCount } from "../common/format.js";
import { GESTURE_HELP, clampElevation, watchGestures } from "../common/gestures.js";
import { figureOf } from "./figure.js";
import { HOME_BEARING, layOut } from "./layout.js";
import { Painter } from "./painter.js";

/** @import { Figure } from "./figure.js" */
/** @import { Layout } from "./layout.js" */
/** @import { Trace, Vertex } from "./trace.js" */
/** @import { Dump, Vector } from "../common/types.js" */

const MORPH_MILLISECONDS = 450;
const homeView = () => ({ ...HOME_BEARING, zoom: 1, slide: [0, 0] });

/** @type {(from: Vector[], to: Vector[], share: number) => Vector[]} */
function blend(from, to, share) {
  return to.map((point, i) =>
    Number.isFinite(from[i][0]) ? addScaled(from[i], subtract(point, from[i]), share) : point,
  );
}

export class Diagram {
  #canvas = element("canvas", { role: "application" });
  #legend = element("ul", { className: "legend", ariaLabel: "Polygons" });
  element = element("div", "diagram", this.#canvas, this.#legend);
  #view = homeView();
  #frame = 0;
  /** @type {{figure: Figure, dump: Dump, chosen: Vertex, space: number} | null} */
  #subject = null;
  /** @type {Layout | null} */
  #layout = null;
  /** @type {{from: Layout, start: number} | null} */
  #morph = null;

  /** @param {AbortSignal} leaving */
  constructor(leaving) {
    this.#canvas.ariaLabel = `The scene in this space. ${GESTURE_HELP}`;
    watchGestures(this.#canvas, {
      reset: () => {
        this.#view = homeView();
        this.#repaint();
      },
      move: ({ turn = [0, 0], slide = [0, 0], zoom = 1 }) => {
        this.#view.azimuth += turn[0];
        this.#view.elevation = clampElevation(this.#view.elevation + turn[1]);
        this.#view.slide = addScaled(this.#view.slide, slide, 1 / this.#view.zoom);
        this.#view.zoom *= zoom;
        this.#repaint();
      },
    });
    onResize(this.#canvas, leaving, () => this.#layOut());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#repaint(), {
      signal: leaving,
    });
  }

  /**
   * @param {Trace} trace In focus on the chosen vertex.
   * @param {Vertex} chosen
   * @param {number} space
   */
  show(trace, chosen, space) {
    const dump = /** @type {Dump} */ (trace.detail);
    const before = this.#subject?.dump === dump ? this.#subject : null;
    const isStep = before && before.space !== space;
    const mayMove = !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#morph =
      isStep && mayMove && this.#layout ? { from: this.#layout, start: performance.now() } : null;
    const figure = before?.figure ?? figureOf(trace);
    this.#subject = { figure, dump, chosen, space };
    this.#layOut();
    fill(
      this.#legend,
      ...Object.entries(figure.tally).map(([fate, count]) =>
        element("li", fate, `${formatCount(count)} ${fate}`),
      ),
      dump.count < dump.vertex_count && element("li", "remark", "around the chosen vertex"),
    );
  }

  #layOut() {
    if (!this.#subject) return;
    const { figure, dump, chosen, space } = this.#subject;
    const aspect = this.#canvas.clientWidth / this.#canvas.clientHeight;
    this.#layout = layOut(figure, dump, chosen, space, aspect);
    this.#repaint();
  }

  #repaint() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    if (!this.#subject || !this.#layout) return;
    let { points, axes, labels } = this.#layout;
    const time = this.#morph ? (performance.now() - this.#morph.start) / MORPH_MILLISECONDS : 1;
    if (this.#morph && time < 1) {
      const eased = time * time * (3 - 2 * time);
      points = blend(this.#morph.from.points, points, eased);
      axes = blend(this.#morph.from.axes, axes, eased);
      labels = [];
      this.#repaint();
    }

    const painter = new Painter(this.#canvas);
    const { azimuth, elevation, zoom, slide } = this.#view;
    const { right, up, back } = axesAt([0, 1, 0], azimuth, elevation);
    const scale = zoom * painter.height;
    const origin = addScaled([painter.width / 2, painter.height / 2, 0], [...slide, 0], scale);
    /** @param {Vector} vector */
    const seen = (vector) => [dot(right, vector), -dot(up, vector), dot(back, vector)];
    painter.paint(this.#subject.figure, {
      points: points.map((point) => addScaled(origin, seen(point), scale)),
      axes: axes.map(seen),
      labels,
    });
  }
}
