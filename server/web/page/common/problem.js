/** Failures, in the shape of the API's own, and how they are shown. */
import { button, element, icon } from "./dom.js";

/** @typedef {{status?: number, file?: string, line?: number, pointer?: string}} Circumstances */

export class Problem extends Error {
  /**
   * @param {string} title
   * @param {string} detail The cause and the mend.
   * @param {Circumstances} circumstances
   */
  constructor(title, detail, { status, file, line, pointer } = {}) {
    super(detail);
    this.title = title;
    this.status = status;
    this.file = file;
    this.line = line;
    this.pointer = pointer;
  }

  /** @param {unknown} error */
  static from(error) {
    if (error instanceof Problem) return error;
    return new Problem("Something went wrong", `${error}`);
  }
}

/**
 * @param {unknown} error
 * @param {import("./dom.js").Child[]} actions
 */
export function problemNotice(error, ...actions) {
  const { title, message } = Problem.from(error);
  return element(
    "div",
    { className: "notice failure", role: "alert" },
    icon("alert"),
    element("div", {}, element("strong", {}, title), element("p", {}, message)),
    ...actions,
  );
}

/**
 * @param {unknown} error
 * @param {() => unknown} retry
 */
export function retryNotice(error, retry) {
  return problemNotice(error, button("Try again", retry));
}

/** @param {string} text */
export function warningNotice(text) {
  return element("div", "notice warning", icon("alert"), element("p", {}, text));
}
