/** The editor's view of a text: its tokens, and the span that a problem is about. */

/** @typedef {{start: number, end: number}} Span */
/** @typedef {Span & {kind: string}} Token */

const STRING = String.raw`"(?:[^"\\\n]|\\.)*"`;
const NUMBER = String.raw`(?<!\w)-?\d[\d.]*(?:[eE][-+]?\d+)?`;
const JSON_TOKEN = new RegExp(
  String.raw`(?<key>${STRING}(?=\s*:))|(?<string>${STRING})|(?<number>${NUMBER}|true|false|null)|(?<mark>[[\]{},:])`,
  "g",
);
const COMMAND_TOKEN = new RegExp(
  String.raw`(?<comment>(?:;|//).*)|(?<key>^[a-z]\w*)|(?<number>${NUMBER})`,
  "gim",
);

/**
 * @param {string} text
 * @returns {Token[]}
 */
export function tokensOf(text) {
  const pattern = text.trimStart().startsWith("{") ? JSON_TOKEN : COMMAND_TOKEN;
  return [...text.matchAll(pattern)].map(({ 0: found, index, groups = {} }) => ({
    kind: Object.keys(groups).find((kind) => groups[kind]) ?? "",
    start: index,
    end: index + found.length,
  }));
}

/**
 * What a JSON pointer names: a value with its key, or of an object or array only the opening.
 * If that is missing from the text, it is the nearest thing that holds it.
 * @param {string} text Valid JSON.
 * @param {string} pointer
 */
function spanOfPointer(text, pointer) {
  const wanted = pointer
    .split("/")
    .slice(1)
    .map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~"));
  /** @type {(string | number)[]} */
  const path = [];
  /** @type {Span | null} */
  let span = null;
  let keyStart = null;
  for (const { kind, start, end } of tokensOf(text)) {
    const token = text.slice(start, end);
    const last = path.length - 1;
    if (kind === "key") {
      path[last] = JSON.parse(token);
      keyStart = start;
    } else if (token === "]" || token === "}") {
      path.pop();
    } else if (token === ",") {
      if (typeof path[last] === "number") path[last]++;
    } else if (token !== ":") {
      if (path.every((key, i) => `${key}` === wanted[i])) span = { start: keyStart ?? start, end };
      if (kind === "mark") path.push(token === "[" ? 0 : "");
      keyStart = null;
    }
  }
  return span;
}

/**
 * @param {string} text
 * @param {number} line From 1.
 */
function spanOfLine(text, line) {
  const lines = text.split("\n").slice(0, line);
  const end = lines.join("\n").length;
  return { start: end - lines[lines.length - 1].trimStart().length, end };
}

/**
 * @param {string} text
 * @param {{line?: number, pointer?: string}} place
 * @returns {Span | null}
 */
export function spanOf(text, { line, pointer }) {
  if (line) return spanOfLine(text, line);
  return pointer ? spanOfPointer(text, pointer) : null;
}
