/** A model on its way to the server: waiting, uploading, being read, or refused. */
import { storeModel } from "../common/api.js";
import { toast } from "../common/dialogs.js";
import { button, element, fill, iconButton } from "../common/dom.js";
import { formatAmount, formatBytes, modelName } from "../common/format.js";
import { baseName } from "../common/grouping.js";
import { Problem, problemNotice } from "../common/problem.js";
import { caption } from "./model-card.js";

/** @import { StoredModel } from "../common/types.js" */

// A browser opens six connections to a host. The others are left for the thumbnails.
const UPLOADS_AT_ONCE = 3;

/** @type {(() => Promise<void>)[]} */
const waiting = [];
let running = 0;

/** @param {() => Promise<void>} upload */
async function enqueue(upload) {
  waiting.push(upload);
  if (running === UPLOADS_AT_ONCE) return;
  running++;
  while (waiting.length) await waiting.shift()?.();
  running--;
}

/**
 * Whether sending the same files again could help.
 * @param {unknown} error
 */
function isPassing(error) {
  const { status = 503 } = Problem.from(error);
  return status === 429 || status >= 500;
}

/**
 * @param {File[]} files The main file is first.
 * @param {object} on
 * @param {(model: StoredModel, card: HTMLElement) => Promise<void>} on.stored
 * @param {(card: HTMLElement) => void} on.dismissed
 */
export function uploadCard(files, on) {
  const name = baseName(files[0]);
  const bytes = formatBytes(files.reduce((sum, file) => sum + file.size, 0));
  const cancelling = new AbortController();
  const status = element("p");
  const progress = element("progress", { ariaLabel: `Upload of ${name}` });
  const frame = element("div", "thumbnail");
  const card = element(
    "li",
    "card upload",
    frame,
    caption(name, `${formatAmount(files.length, "file")} · ${bytes}`),
    iconButton("close", `Dismiss ${name}`, () => {
      cancelling.abort();
      on.dismissed(card);
    }),
  );

  /** @param {number} share */
  function showProgress(share) {
    status.textContent = share < 1 ? `Uploading, ${Math.floor(share * 100)}%` : "Reading the model";
    progress.value = share;
  }

  async function upload() {
    try {
      showProgress(0);
      const model = await storeModel(name, files, showProgress, cancelling.signal);
      if (model.name !== name) toast(`${name} is already here, as ${modelName(model)}.`);
      await on.stored(model, card);
    } catch (error) {
      card.classList.add("failed");
      fill(frame, problemNotice(error, isPassing(error) && button("Try again", start)));
    }
  }

  function start() {
    card.classList.remove("failed");
    status.textContent = "Waiting";
    progress.value = 0;
    fill(frame, progress, status);
    enqueue(upload);
  }

  start();
  return card;
}
