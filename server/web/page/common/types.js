/** The answers of the API, as far as the page reads them. */

/** @typedef {number[]} Vector */
/** @typedef {number[][]} Matrix Four rows. */
/** @typedef {{code: string, detail: string}} Warning */

/**
 * @typedef {object} StoredModel
 * @property {string} id
 * @property {string | null} name
 * @property {number} bytes
 * @property {string} format
 * @property {number} triangles
 * @property {number} vertices
 * @property {number} lines
 * @property {number} points
 * @property {number} objects
 * @property {Vector | null} size
 * @property {string | null} unit
 * @property {string | Vector} up
 * @property {number | null} volume
 * @property {Warning[]} warnings
 */

/**
 * @typedef {object} Camera
 * @property {Vector} eye
 * @property {Vector} target
 * @property {Vector} up
 * @property {number} fov
 * @property {"perspective" | "orthographic"} projection
 * @property {number | null} ortho_height
 */

/**
 * @typedef {object} DumpObject
 * @property {string} name
 * @property {Matrix} world_from_model
 * @property {boolean} rejected
 * @property {number} vertex_count
 * @property {number} first
 * @property {Record<string, (Vector | null)[]>} vertices
 * @property {number[]} outcodes
 * @property {{vertices: number[], culled: boolean, clipped: Vector[]}[]} polygons
 */

/**
 * @typedef {object} Dump
 * @property {"opengl" | "blinn"} convention
 * @property {string[]} spaces
 * @property {number} width
 * @property {number} height
 * @property {number} vertex_count
 * @property {number} first
 * @property {number} count
 * @property {Camera} camera
 * @property {Record<string, Matrix>} matrices
 * @property {DumpObject[]} objects
 * @property {{name: string, unit: string, out_unit?: string, in: number, out: number}[]} stages
 * @property {Warning[]} warnings
 */

/**
 * @typedef {object} Schema
 * @property {string} type
 * @property {string} [format]
 * @property {string[]} [enum]
 * @property {Schema} [items]
 * @property {number} [minimum]
 * @property {number} [maximum]
 * @property {boolean} [exclusiveMinimum]
 * @property {unknown} [default]
 */

/** @typedef {{name: string, in: string, description: string, schema: Schema}} Parameter */

export {};
