/** Numbers and names as people read them. */

/** @import { StoredModel } from "./types.js" */

const GEOMETRY_REMARKS = [
  "non_planar_polygon",
  "degenerate_polygon",
  "inside_out",
  "mixed_winding",
];
const WHOLE = new Intl.NumberFormat("en");
const COMPACT = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @param {number} count */
export function formatCount(count) {
  return WHOLE.format(count);
}

/**
 * "1 point", "4,200 points" or "1.25M points".
 * @param {number} count
 * @param {string} noun
 */
export function formatAmount(count, noun) {
  return `${(count < 1e5 ? WHOLE : COMPACT).format(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} bytes */
export function formatBytes(bytes) {
  const units = ["B", "kB", "MB", "GB"];
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), units.length - 1);
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${units[power]}`;
}

/**
 * Rounds to so many significant digits, but never rounds the whole part.
 * @param {number} value
 * @param {number} digits
 */
export function formatNumber(value, digits) {
  const isLarge = Math.abs(value) >= 10 ** digits;
  return `${isLarge ? Math.round(value) : Number(value.toPrecision(digits))}`.replace("-", "−");
}

/** @param {string} name Such as "crease_angle". */
export function formatName(name) {
  return name[0].toUpperCase() + name.slice(1).replaceAll("_", " ");
}

/**
 * The warnings that tell of something missing from a picture. Remarks on the geometry are left out,
 * since many a good model earns one.
 * @param {StoredModel} model
 */
export function pictureWarnings({ warnings }) {
  return warnings.filter(({ code }) => !GEOMETRY_REMARKS.includes(code));
}

/** @param {StoredModel} model */
export function modelName(model) {
  return model.name ?? `${model.id.slice(0, 8)}.${model.format}`;
}

/** @param {StoredModel} model */
export function modelSummary({ triangles, lines, points, bytes }) {
  let amount = formatAmount(triangles, "triangle");
  if (!triangles) amount = lines ? formatAmount(lines, "line") : formatAmount(points, "point");
  return `${amount} · ${formatBytes(bytes)}`;
}
