/** What appears over the page: modal dialogs and toasts. */
import { button, byId, element } from "./dom.js";

const TOAST_MILLISECONDS = 5000;

/**
 * Resolves to whether the user took the action, rather than cancel.
 * @param {{title: string, action: string, kind?: "primary" | "danger", canCancel?: boolean}} look
 * @param {import("./dom.js").Child[]} content
 * @returns {Promise<boolean>}
 */
export function ask({ title, action, kind = "primary", canCancel = true }, ...content) {
  const dialog = element("dialog", { ariaLabel: title });
  const actions = element(
    "footer",
    {},
    canCancel && button("Cancel", () => dialog.close()),
    element("button", { className: `button ${kind}`, value: "yes" }, action),
  );
  dialog.append(
    element("form", { method: "dialog" }, element("h2", {}, title), ...content, actions),
  );
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}

/** @param {string} text */
export function toast(text) {
  const note = element("p", {}, text);
  byId("toasts").replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MILLISECONDS);
}
