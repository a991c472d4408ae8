/** Gets files from the user, by a drop or a picker. Each is named by its path among them. */
import { element } from "../common/dom.js";

/** @typedef {(files: Promise<File[]>) => void} OnFiles */

/** @type {(file: File, path: string) => File} */
const withPath = (file, path) => new File([file], path || file.name);

/**
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesUnder(entry) {
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) =>
      /** @type {FileSystemFileEntry} */ (entry).file(resolve, reject),
    );
    return [withPath(file, entry.fullPath.slice(1))];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(filesUnder))));
  }
}

/** @param {DataTransfer} transfer Can be read only while its event is being handled. */
async function droppedFiles(transfer) {
  const found = [...transfer.items].map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry ? filesUnder(entry) : (item.getAsFile() ?? []);
  });
  return (await Promise.all(found)).flat();
}

/**
 * Makes the whole window a place to drop files and folders.
 * @param {OnFiles} onFiles
 */
export function acceptDrops(onFiles) {
  const veil = element("div", "drop-veil", element("p", {}, "Drop to add models"));
  veil.ondragleave = () => veil.remove();
  /** @param {DragEvent} event */
  const welcome = (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    if (!veil.isConnected) document.body.append(veil);
  };
  addEventListener("dragenter", welcome);
  addEventListener("dragover", welcome);
  addEventListener("drop", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    veil.remove();
    onFiles(droppedFiles(event.dataTransfer));
  });
}

/**
 * @param {"files" | "folder"} kind
 * @param {OnFiles} onFiles
 */
export function pick(kind, onFiles) {
  const input = element("input", { type: "file", multiple: true });
  input.webkitdirectory = kind === "folder";
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    onFiles(Promise.resolve(files.map((file) => withPath(file, file.webkitRelativePath))));
  };
  input.click();
}
