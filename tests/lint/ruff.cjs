// ruff.cjs check|format FILE..., with ruff's settings as JSON on standard input.
const fs = require("node:fs");
const { PositionEncoding, Workspace } = require("@astral-sh/ruff-wasm-nodejs");

const [verb, ...paths] = process.argv.slice(2);
const ruff = new Workspace(JSON.parse(fs.readFileSync(0, "utf8")), PositionEncoding.Utf32);

/** @param {string} complaint */
function complain(complaint) {
  console.error(complaint);
  process.exitCode = 1;
}

for (const path of paths) {
  const source = fs.readFileSync(path, "utf8");
  if (verb === "format") {
    if (ruff.format(source) !== source) fs.writeFileSync(path, ruff.format(source));
    continue;
  }
  for (const { start_location: place, code, message } of ruff.check(source))
    complain(`${path}:${place.row}:${place.column}: ${code} ${message}`);
  if (ruff.format(source) !== source) complain(`${path}: run "make format"`);
}
