/** The API key: where it is kept, and the dialog that asks for it. */
import { ask } from "./dialogs.js";
import { element } from "./dom.js";

const ITEM = "frustum.key";
const changes = new EventTarget();

/** @type {Promise<boolean> | null} */
let asking = null;

export function storedKey() {
  return sessionStorage.getItem(ITEM) ?? localStorage.getItem(ITEM);
}

export function forgetKey() {
  sessionStorage.removeItem(ITEM);
  localStorage.removeItem(ITEM);
  changes.dispatchEvent(new Event("change"));
}

/** @param {() => void} listener */
export function onKeyChange(listener) {
  changes.addEventListener("change", listener);
}

/** Resolves to whether a key was given. Requests that are refused together share one dialog. */
export function askForKey() {
  asking ??= showDialog().finally(() => (asking = null));
  return asking;
}

async function showDialog() {
  const wasRefused = storedKey() !== null;
  forgetKey();
  const key = element("input", {
    type: "password",
    required: true,
    pattern: "[ -~]+",
    title: "A key has only ASCII characters.",
    autocomplete: "current-password",
  });
  const remember = element("input", { type: "checkbox" });
  const isGiven = await ask(
    { title: "This server needs a key", action: "Unlock" },
    element("p", {}, "It is the value of FRUSTUM_API_KEY, or what the server’s key file holds."),
    element("label", "stacked", "API key", key),
    wasRefused &&
      element("p", { className: "refusal", role: "alert" }, "That key was refused. Try again."),
    element("label", "check", remember, "Remember it after this tab is closed"),
  );
  if (isGiven) {
    (remember.checked ? localStorage : sessionStorage).setItem(ITEM, key.value.trim());
    changes.dispatchEvent(new Event("change"));
  }
  return isGiven;
}
