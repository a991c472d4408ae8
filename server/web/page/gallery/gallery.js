/** The grid of stored models, and of those on their way. */
import { requestJson } from "../common/api.js";
import { button, element, fill, iconButton } from "../common/dom.js";
import { exampleFiles } from "../common/examples.js";
import { formatAmount } from "../common/format.js";
import { baseName, groupFiles } from "../common/grouping.js";
import { Problem, problemNotice, retryNotice } from "../common/problem.js";
import { pick } from "./dropping.js";
import { modelCards } from "./model-card.js";
import { uploadCard } from "./upload-card.js";

/** @import { StoredModel } from "../common/types.js" */

const PAGE_SIZE = 60;
const PLACEHOLDERS = 5;

/** @param {File[]} files */
function leftOut(files) {
  const names = files.slice(0, 3).map(baseName).join(", ") + (files.length > 3 ? " and more" : "");
  return new Problem(
    `${formatAmount(files.length, "file")} left out`,
    `No model among the files uses ${names}. Add textures and materials together with their model.`,
  );
}

/** @param {import("./dropping.js").OnFiles} add */
function emptyState(add) {
  return element(
    "div",
    "empty",
    element("img", { src: "page/logo.svg", alt: "", width: 72, height: 72 }),
    element("h2", {}, "Drop 3D models here"),
    element(
      "p",
      {},
      "STL, OBJ, glTF, 3MF, PLY, FBX and more, as files, folders or ZIPs. ",
      "Textures and materials stay with their model.",
    ),
    element(
      "div",
      "actions",
      button("Choose files", () => pick("files", add), { kind: "primary" }),
      button("Add the examples", () => add(exampleFiles())),
    ),
  );
}

export function createGallery() {
  const grid = element("ul", { className: "grid", ariaLabel: "Models" });
  const notices = element("div", "notices");
  const footer = element("div", "gallery-footer");
  const empty = emptyState(add);
  const heading = element("h1", { tabIndex: -1 }, "Models");
  const root = element(
    "section",
    "gallery",
    element(
      "header",
      "view-header",
      element("div", "titles", heading, element("p", {}, "Drop files or folders anywhere.")),
      element(
        "div",
        "actions",
        button("Add folder", () => pick("folder", add), { symbol: "folder" }),
        button("Add files", () => pick("files", add), { kind: "primary", symbol: "add" }),
      ),
    ),
    notices,
    grid,
    footer,
  );
  let isStarted = false;
  let isComplete = false;
  let scrolled = 0;

  function showIfEmpty() {
    if (isComplete) fill(footer, !grid.firstChild && empty);
  }

  /** @param {HTMLElement} card */
  function removeCard(card) {
    const neighbour = card.nextElementSibling ?? card.previousElementSibling;
    card.remove();
    /** @type {HTMLElement} */ (neighbour?.querySelector("a, button") ?? heading).focus();
    showIfEmpty();
  }

  /** @param {string} after The cursor of the page before, if any. */
  async function loadPage(after = "") {
    const placeholders = Array.from({ length: PLACEHOLDERS }, () =>
      element("li", "card", element("div", "thumbnail loading"), element("div", "caption")),
    );
    fill(
      footer,
      element("ul", { className: "grid placeholders", ariaHidden: "true" }, ...placeholders),
    );
    try {
      const query = new URLSearchParams({ limit: `${PAGE_SIZE}`, ...(after && { after }) });
      /** @type {{models: StoredModel[], next: string | null}} */
      const { models, next } = await requestJson(`v1/models?${query}`);
      const cards = await modelCards(models, removeCard);
      const fresh = cards.filter((card) => !grid.children.namedItem(card.id));
      grid.append(...fresh);
      if (after) fresh[0]?.querySelector("a")?.focus({ preventScroll: true });
      fill(footer, next !== null && button("Show more", () => loadPage(next)));
      isComplete = next === null;
      showIfEmpty();
    } catch (error) {
      fill(
        footer,
        retryNotice(error, () => loadPage(after)),
      );
    }
  }

  /**
   * @param {StoredModel} model
   * @param {HTMLElement} upload The card that stood for it.
   */
  async function showStored(model, upload) {
    const [card] = await modelCards([model], removeCard);
    grid.children.namedItem(card.id)?.remove();
    upload.replaceWith(card);
  }

  /** @param {unknown} error */
  function report(error) {
    fill(
      notices,
      problemNotice(
        error,
        iconButton("close", "Dismiss", () => fill(notices)),
      ),
    );
  }

  /** @param {Promise<File[]>} files */
  async function add(files) {
    fill(notices);
    try {
      const { groups, unused } = await groupFiles(await files);
      const on = { stored: showStored, dismissed: removeCard };
      grid.prepend(...groups.map((group) => uploadCard(group, on)));
      showIfEmpty();
      if (unused.length) report(leftOut(unused));
      else if (!groups.length) report(new Problem("Nothing to add", "That folder has no files."));
    } catch (error) {
      report(error);
    }
  }

  /** @param {AbortSignal} leaving */
  function open(leaving) {
    leaving.addEventListener("abort", () => (scrolled = scrollY));
    requestAnimationFrame(() => scrollTo(0, scrolled));
    document.title = "Models · Frustum";
    if (!isStarted) loadPage();
    isStarted = true;
    return root;
  }

  return { open, add };
}
