/** Models for the tests and the screenshots. */

/** @typedef {(u: number, v: number) => number[]} Surface Over 0 to 1 in both. */

const TURN = 2 * Math.PI;

/** A pyramid of six triangles, 20 wide and 15 tall. */
export function pyramidStl() {
  const [a, b, c, d, apex] = ["0 0 0", "20 0 0", "20 20 0", "0 20 0", "10 10 15"];
  const faces = [[a, b, apex], [b, c, apex], [c, d, apex], [d, a, apex], [a, c, b], [a, d, c]]; // prettier-ignore
  const facets = faces.map((corners) => {
    const vertices = corners.map((corner) => `vertex ${corner}\n`).join("");
    return `facet normal 0 0 0\nouter loop\n${vertices}endloop\nendfacet\n`;
  });
  return `solid pyramid\n${facets.join("")}endsolid pyramid\n`;
}

/**
 * An OBJ file of `columns` by `rows` quadrilaterals, and its MTL file.
 * @param {string} stem
 * @param {string} color "r g b", from 0 to 1.
 * @param {Surface} surface
 */
export function surfaceObj(stem, color, surface, columns = 16, rows = 8) {
  const lines = [`mtllib ${stem}.mtl`, "usemtl paint", "s 1"];
  for (let row = 0; row <= rows; row++)
    for (let column = 0; column <= columns; column++) {
      const point = surface(column / columns, row / rows);
      lines.push(`v ${point.map((value) => value.toFixed(5)).join(" ")}`);
      const last = row * (columns + 1) + column + 1;
      if (row && column)
        lines.push(`f ${last - columns - 2} ${last - columns - 1} ${last} ${last - 1}`);
    }
  return {
    [`${stem}.obj`]: `${lines.join("\n")}\n`,
    [`${stem}.mtl`]: `newmtl paint\nKd ${color}\nKs 0.4 0.4 0.4\nNs 90\n`,
  };
}

/** @type {Surface} */
export function vase(u, v) {
  const radius = (0.55 + 0.22 * Math.sin(v * 5.6)) * (1 + 0.07 * Math.cos(12 * (u * TURN + v)));
  return [radius * Math.sin(u * TURN), 2 * v, radius * Math.cos(u * TURN)];
}

/** @type {Surface} */
export function shell(u, v) {
  const [angle, growth] = [5 * u * TURN, Math.exp(2.6 * (u - 1))];
  const tube = growth * (1 + 0.04 * Math.cos(24 * angle));
  const radius = 0.95 * growth + tube * Math.cos(v * TURN);
  return [
    radius * Math.cos(angle),
    -3.4 * growth + tube * Math.sin(v * TURN),
    -radius * Math.sin(angle),
  ];
}
