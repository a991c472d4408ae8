/** The three panels that show a trace, and the vertex and the space that they have in common. */
import { element, fill, segmented } from "../common/dom.js";
import { keepLatest } from "../common/latest.js";
import { Diagram } from "./diagram.js";
import { Inspector } from "./inspector.js";
import { Picture } from "./picture.js";
import { SPACE_NAMES, SPACE_NOTES, WORLD } from "./spaces.js";

/** @import { Trace, Vertex } from "./trace.js" */

export class Readings {
  /** @type {Trace | null} */
  #trace = null;
  /** @type {{trace: Trace, vertex: Vertex} | null} Lags behind while a detail is fetched. */
  #shown = null;
  #number = 0;
  #space = WORLD;
  #header = element("header");
  #note = element("p", "note");
  /** @type {ReturnType<segmented> | null} */
  #steps = null;
  #diagram;
  #inspector;
  #updates;

  /**
   * @param {(error: unknown) => void} onError
   * @param {AbortSignal} leaving
   */
  constructor(onError, leaving) {
    this.#updates = keepLatest((signal) => this.#showVertex(signal), onError, leaving);
    this.picture = new Picture((vertex) => this.#choose(vertex.number), leaving);
    this.#diagram = new Diagram(leaving);
    this.#inspector = new Inspector(this.#choose.bind(this), this.#enter.bind(this));
    this.spacesPanel = element(
      "section",
      { className: "spaces panel", ariaLabel: "Spaces" },
      this.#header,
      this.#diagram.element,
      this.#note,
    );
    this.inspectorPanel = this.#inspector.element;
  }

  /** @param {Trace} trace */
  show(trace) {
    const { convention } = trace.overview;
    if (convention !== this.#trace?.overview.convention) {
      const names = SPACE_NAMES[convention];
      this.#steps = segmented(
        "Space",
        names.map((name, i) => [`${i}`, name]),
        (i) => this.#enter(+i),
      );
      fill(this.#header, this.#steps.element);
    }
    this.#trace = trace;
    this.picture.showTrace(trace);
    this.#choose(this.#number);
  }

  /** @param {number} number */
  #choose(number) {
    if (!this.#trace) return;
    this.#number = Math.max(0, Math.min(number, this.#trace.vertices.length - 1));
    this.picture.mark(this.#trace.vertices[this.#number]);
    this.#inspector.expect(this.#number);
    this.#updates.follow();
  }

  /** @param {AbortSignal} signal */
  async #showVertex(signal) {
    const trace = /** @type {Trace} */ (this.#trace);
    const vertex = trace.vertices[this.#number];
    await trace.focusOn(vertex, signal);
    this.#shown = { trace, vertex };
    this.#inspector.show(trace, vertex);
    this.#enter(this.#space);
  }

  /** @param {number} space */
  #enter(space) {
    if (!this.#shown) return;
    const { trace, vertex } = this.#shown;
    const notes = SPACE_NOTES[trace.overview.convention];
    this.#space = Math.min(space, notes.length - 1);
    this.#steps?.show(`${this.#space}`);
    this.#note.textContent = notes[this.#space];
    this.#inspector.highlight(this.#space);
    this.#diagram.show(trace, vertex, this.#space);
  }
}
