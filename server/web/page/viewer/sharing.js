/** Ways to take away the frame that is shown. */
import { signPaths } from "../common/api.js";
import { ask, toast } from "../common/dialogs.js";
import { element } from "../common/dom.js";
import { storedKey } from "../common/key.js";

/** @import { Frame } from "./stage.js" */

const SIGNATURE_SECONDS = 7 * 24 * 3600;

/** @param {string} path */
const absolute = (path) => new URL(path, document.baseURI).href;

/** @param {string} text */
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {string} text */
const htmlEscaped = (text) =>
  text
    .replaceAll("&", "&amp;")
    .replaceAll('"', "&quot;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");

/**
 * A name for the picture that is neither a path nor a hidden file, whatever the model is called.
 * @type {(frame: Frame, modelName: string) => string}
 */
function fileName({ blob }, modelName) {
  const stem =
    modelName
      .replace(/\.\w+$/, "")
      .match(/[\p{L}\p{N}_]+/gu)
      ?.join("-") ?? "model";
  return `${stem}.${blob.type.replace("image/", "").replace("jpeg", "jpg")}`;
}

/**
 * Browsers give no clipboard to a page on plain HTTP, so there the user gets the text to copy.
 * @param {string} text
 * @param {string} remark
 */
async function copy(text, remark) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied. ${remark}`);
  } catch {
    const field = element("textarea", { value: text, readOnly: true, rows: 6, ariaLabel: "Text" });
    field.onfocus = () => field.select();
    ask({ title: "Copy this", action: "Done", canCancel: false }, field, element("p", {}, remark));
  }
}

/** @type {(frame: Frame, modelName: string) => void} */
export function download(frame, modelName) {
  const href = URL.createObjectURL(frame.blob);
  element("a", { href, download: fileName(frame, modelName) }).click();
  URL.revokeObjectURL(href);
}

/** @type {(frame: Frame, modelName: string) => Promise<void>} */
export function copyAsCurl(frame, modelName) {
  const header = storedKey() ? ' -H "Authorization: Bearer $FRUSTUM_API_KEY"' : "";
  const [url, output] = [absolute(frame.path), fileName(frame, modelName)].map(shellQuoted);
  return copy(
    `curl --fail${header} ${url} -o ${output}`,
    header ? "The command takes the key from FRUSTUM_API_KEY." : "The command saves this picture.",
  );
}

/** @type {(frame: Frame, modelName: string) => Promise<void>} */
export async function copyAsImage({ path, width, height }, modelName) {
  const { paths, expires } = await signPaths([path], SIGNATURE_SECONDS);
  const [source, alt] = [absolute(paths[0]), modelName].map(htmlEscaped);
  return copy(
    `<img src="${source}" width="${width}" height="${height}" alt="${alt}">`,
    expires
      ? `Its signature holds until ${new Date(expires * 1000).toLocaleDateString()}.`
      : "Pages on other sites can show it once the server allows their origin.",
  );
}
