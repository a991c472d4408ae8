/** Photographs every view, at two widths and in both themes, and makes the README's picture. */
import { BUILD, drop, settled, startBrowser, startDaemon } from "./harness.js";
import { shell, pyramidStl, surfaceObj, vase } from "./models.js";

/** @import { Page } from "playwright-core" */

const DEVICES = {
  desktop: { viewport: { width: 1440, height: 900 } },
  phone: { viewport: { width: 390, height: 844 }, isMobile: true, hasTouch: true },
};
const KEY = "a-key-for-the-screenshots";
const MORPH_MILLISECONDS = 700;

/**
 * @param {Page} page
 * @param {string} url Of a daemon with an empty store.
 * @param {(name: string, selector: string) => Promise<void>} shoot
 */
async function tour(page, url, shoot) {
  await page.goto(url);
  await shoot("key", "dialog");
  await page.getByLabel("API key").fill(KEY);
  await page.keyboard.press("Enter");
  await shoot("empty", ".empty");

  await page.getByRole("button", { name: "Add the examples" }).click();
  await settled(page, ".card a");
  await drop(page, {
    "bracket.step": "ISO-10303-21;\n",
    ...surfaceObj("shell", "0.1 0.45 0.6", shell, 900, 40),
    ...surfaceObj("vase", "0.8 0.35 0.2", vase, 240, 80),
    "pyramid.stl": pyramidStl(),
  });
  await shoot("gallery", ".failed");

  await page.getByRole("link", { name: "shell.obj" }).click();
  await shoot("viewer", ".surface img[src]");

  await page.getByRole("link", { name: "Explorer" }).click();
  await settled(page, ".chain");
  await page.getByLabel("Vertex number").fill("3");
  await page.keyboard.press("Enter");
  await shoot("explorer", "text=house, vertex 3");

  await page.getByRole("radio", { name: "normalized" }).check();
  const source = page.getByRole("textbox");
  await source.fill((await source.inputValue()).replace("rotate_y", "rotateY"));
  await shoot("explorer-error", "mark");
}

/** @param {Page} page */
async function shootForReadme(page) {
  const daemon = await startDaemon();
  await page.goto(`${daemon.url}#/explorer/showcase.json`);
  await settled(page, ".chain");
  await page.locator(".frame").click();
  await page.waitForTimeout(MORPH_MILLISECONDS);
  await page.screenshot({ path: "docs/images/web.png" });
  await daemon.stop();
}

const browser = await startBrowser();
await shootForReadme(await browser.newPage({ viewport: { width: 1440, height: 840 } }));
for (const [device, screen] of Object.entries(DEVICES)) {
  for (const colorScheme of /** @type {const} */ (["light", "dark"])) {
    const daemon = await startDaemon(KEY);
    const page = await browser.newPage({ ...screen, colorScheme });
    await tour(page, daemon.url, async (name, selector) => {
      await settled(page, selector);
      await page.waitForTimeout(MORPH_MILLISECONDS);
      await page.evaluate(() => {
        scrollTo(0, 0);
        /** @type {HTMLElement} */ (document.activeElement).blur();
      });
      const path = `${BUILD}/screenshots/${name}-${device}-${colorScheme}.png`;
      await page.screenshot({ path, fullPage: true });
    });
    await page.close();
    await daemon.stop();
  }
}
await browser.close();
