/** The chain of coordinate spaces. A space is known by its place in the chain. */
import { IDENTITY, invert, multiply } from "../common/algebra.js";

/** @import { Dump, DumpObject, Matrix } from "../common/types.js" */

/** The places that both conventions agree on. */
export const [MODEL, WORLD, EYE, HOMOGENEOUS, DIVIDED] = [0, 1, 2, 3, 4];

export const SPACE_NAMES = {
  opengl: ["model", "world", "eye", "clip", "normalized", "pixel"],
  blinn: ["model", "world", "view", "perspective", "clip", "normalized", "device"],
};

const SHARED_NOTES = [
  "The chosen vertex’s object, as its file or shape defines it.",
  "Every object in its place, and the camera’s frustum among them.",
];

export const SPACE_NOTES = {
  opengl: [
    ...SHARED_NOTES,
    "The eye is at the origin, and looks down −z.",
    "Before the divide, drawn without w. What is kept has x, y and z from −w to w.",
    "Divided by w, the frustum is a cube from −1 to 1, and far things have shrunk.",
    "The cube stretched over the picture, from its bottom left. Depth runs from 0 to 1.",
  ],
  blinn: [
    ...SHARED_NOTES,
    "The eye is at the origin, and looks down +z, so the space is left-handed.",
    "Before the divide, drawn without w. What is kept has x and y from −w to w, and z from 0 to w.",
    "Divided by w, the frustum is the unit cube.",
    "The cube in the picture’s proportions, so that a square is square.",
    "Columns and rows of the picture, from its top left. Depth runs from 0 to 1.",
  ],
};

/**
 * How one gets into a space from the one before it.
 * @param {Dump} dump
 * @param {DumpObject} object
 * @param {number} space
 * @returns {{name: string, matrix: Matrix | undefined, divides: boolean}}
 */
export function stepInto(dump, object, space) {
  const names = SPACE_NAMES[dump.convention];
  const name = `${names[space]}_from_${names[space - 1]}`;
  const matrix = space === WORLD ? object.world_from_model : dump.matrices[name];
  return { name, matrix, divides: space === DIVIDED };
}

/**
 * The matrices after the divide are affine, so one product and one divide at the end will do.
 * @param {Dump} dump
 * @param {DumpObject} object Whose model space is meant.
 * @param {number} space
 */
export function spaceFromWorld(dump, object, space) {
  if (space === MODEL) return invert(object.world_from_model);
  let product = IDENTITY;
  for (let next = EYE; next <= space; next++)
    product = multiply(stepInto(dump, object, next).matrix ?? IDENTITY, product);
  return product;
}
