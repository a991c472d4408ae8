/**
 * A scene's way through the pipeline, from two kinds of dump. The overview has every vertex, in
 * world space only. A detail has all spaces and the polygons, for one page of them.
 */
import { formOf, pictureOf, queryOf, request } from "../common/api.js";

/** @import { Dump, DumpObject, Vector } from "../common/types.js" */

/**
 * @typedef {object} Vertex
 * @property {number} number Counted through all objects.
 * @property {number} place Of its object, in the dump.
 * @property {DumpObject} object In the overview.
 * @property {number} index Within its object.
 * @property {Vector | null} world
 * @property {number} outcode
 */

const OVERVIEW_VERTICES = 300_000;
const DETAIL_VERTICES = 10_000;

/**
 * @param {File[]} files The main file is first.
 * @param {Record<string, string>} options
 */
function caller(files, options) {
  /** @type {(route: string, extras: Record<string, string>, signal: AbortSignal) => Promise<Response>} */
  return (route, extras, signal) => {
    const query = queryOf(new URLSearchParams({ ...options, ...extras }));
    return request(`v1/${route}?${query}`, { method: "POST", body: formOf(files), signal });
  };
}

export class Trace {
  /** @type {Dump | null} */
  detail = null;
  #call;

  /**
   * @param {File[]} files The main file is first.
   * @param {Record<string, string>} options
   * @param {(picture: Blob) => Promise<void>} onPicture The picture does not wait for the dump.
   * @param {AbortSignal} signal
   */
  static async of(files, options, onPicture, signal) {
    const call = caller(files, options);
    await onPicture(await pictureOf(await call("render", { views: "1" }, signal)));
    const extras = { spaces: "world", include: "stages", count: `${OVERVIEW_VERTICES}` };
    return new Trace(await (await call("vertices", extras, signal)).json(), call);
  }

  /**
   * @param {Dump} overview
   * @param {ReturnType<caller>} call
   */
  constructor(overview, call) {
    this.overview = overview;
    this.#call = call;
    let number = 0;
    /** @type {Vertex[]} */
    this.vertices = overview.objects.flatMap((object, place) =>
      object.vertices.world.map((world, index) => {
        return { number: number++, place, object, index, world, outcode: object.outcodes[index] };
      }),
    );
  }

  /**
   * Makes `detail` the page that holds the vertex.
   * @param {Vertex} vertex
   * @param {AbortSignal} signal
   */
  async focusOn({ number }, signal) {
    const first = number - (number % DETAIL_VERTICES);
    if (this.detail?.first === first) return;
    const extras = { include: "polygons", first: `${first}`, count: `${DETAIL_VERTICES}` };
    this.detail = await (await this.#call("vertices", extras, signal)).json();
  }

  /**
   * The daemon's own figures for a vertex in focus, one for each space.
   * @param {Vertex} vertex
   */
  coordinates({ place, index }) {
    const { spaces, objects } = /** @type {Dump} */ (this.detail);
    return spaces.map((space) => objects[place].vertices[space][index - objects[place].first]);
  }
}
