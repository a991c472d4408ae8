/** A real daemon, and a headless Chromium to point at it. */
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright-core";

/** @import { Page } from "playwright-core" */

export const BUILD = process.env.FRUSTUM_TEST_BUILD ?? "build";

const scratch = mkdtempSync(join(tmpdir(), "frustum-browser-"));
/** @type {import("node:child_process").ChildProcess[]} */
const daemons = [];

process.on("exit", () => {
  for (const daemon of daemons) daemon.kill("SIGKILL");
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});

export function scratchFolder() {
  return mkdtempSync(join(scratch, "folder-"));
}

/**
 * Starts a daemon with an empty store, on a free port of the loopback address.
 * @param {string} [key]
 */
export async function startDaemon(key) {
  const flags = ["--listen", "127.0.0.1:0", "--workers", "2", "--data-dir", scratchFolder()];
  const daemon = spawn(join(BUILD, "frustumd"), flags, {
    env: key ? { FRUSTUM_API_KEY: key } : {},
    stdio: ["ignore", "ignore", "pipe"],
  });
  const exited = once(daemon, "exit");
  daemons.push(daemon);
  let log = "";
  /** @type {string} */
  const url = await new Promise((resolve, reject) => {
    daemon.stderr.on("data", (text) => {
      const address = /127\.0\.0\.1:\d+(?=\D)/.exec((log += text));
      if (address) resolve(`http://${address[0]}/`);
    });
    exited.then(() => reject(new Error(`frustumd ended: ${log}`)), reject);
  });
  return {
    url,
    async stop() {
      daemon.kill();
      await exited;
    },
  };
}

export function startBrowser() {
  return chromium.launch({
    executablePath: execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/**
 * Drops files on the page, as if from a file manager.
 * @param {Page} page
 * @param {Record<string, string>} texts By file name.
 */
export async function drop(page, texts) {
  const dataTransfer = await page.evaluateHandle((entries) => {
    const transfer = new DataTransfer();
    for (const [name, text] of entries) transfer.items.add(new File([text], name));
    return transfer;
  }, Object.entries(texts));
  await page.dispatchEvent("body", "dragover", { dataTransfer });
  await page.dispatchEvent(".drop-veil", "drop", { dataTransfer });
}

/**
 * Only a drag from outside the page can carry a folder.
 * @param {Page} page
 * @param {string} path
 */
export async function dropFromDisk(page, path) {
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "drop"]))
    await session.send("Input.dispatchDragEvent", { type, x: 200, y: 300, data });
}

/**
 * Waits until nothing on the page is loading.
 * @param {Page} page
 * @param {string} selector Of something that must be there.
 */
export async function settled(page, selector) {
  await page.locator(selector).first().waitFor();
  const busy = page.locator('[aria-busy="true"], .spinner, .loading:has(img), progress');
  await busy.first().waitFor({ state: "detached" });
}
