// Makes sites, puts them on a plain host, and opens them. It needs tools/build-page; CHROMIUM may name the browser.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { dirname, extname, join } from "node:path";
import { chromium } from "playwright-core";

export const root = join(import.meta.dirname, "../../../..");
export const scratch = mkdtempSync(join(tmpdir(), "warpchalk-page-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

/** Runs it in the scratch folder. A failure's message has what it printed. */
export function warpchalk(...words) {
  const env = { ...process.env, WARPCHALK_PATH: join(scratch, "own"), XDG_DATA_HOME: join(scratch, "data") };
  return execFileSync(join(root, "build/bin/warpchalk"), words, { cwd: scratch, env, stdio: "pipe", encoding: "utf8" });
}

/** By their paths in the scratch folder. */
export function writeFiles(files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(scratch, path)), { recursive: true });
    writeFileSync(join(scratch, path), text);
  }
}

const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

/** While its `online` is false, it drops every connection. */
export async function plainHost(site) {
  const folder = "/any/path/";
  const server = createServer(({ url }, response) => {
    if (!host.online) return response.destroy();
    const name = decodeURIComponent(url.slice(folder.length)) || "index.html";
    readFile(join(site, name)).then(
      (bytes) => response.writeHead(200, { "content-type": types[extname(name)] ?? "application/octet-stream" }).end(bytes),
      () => response.writeHead(404).end(),
    );
  }).unref();
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const host = { online: true, url: `http://127.0.0.1:${server.address().port}${folder}` };
  return host;
}

export const launch = () => chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });

export const devices = {
  desk: { viewport: { width: 1600, height: 926 } },
  laptop: { viewport: { width: 1366, height: 650 } },
  tablet: { viewport: { width: 1180, height: 750 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true },
  phone: { viewport: { width: 390, height: 750 }, deviceScaleFactor: 3, hasTouch: true, isMobile: true },
};

export const reaches = (page, pattern) => page.waitForURL(pattern, { waitUntil: "commit" });
export const shows = (page, id, words) => page.locator(id, { hasText: words }).first().waitFor({ state: "attached" });

/** A page with an empty cache, once its first picture is drawn. */
export async function open(browser, url, options = {}) {
  const page = await browser.newPage({ ...devices.desk, serviceWorkers: "block", ...options });
  page.setDefaultTimeout(20_000);
  await page.goto(url);
  await page.locator("#caption:not(:empty)").waitFor({ state: "attached" });
  return page;
}

/** Gives a function that opens a link for the length of one test. */
export function visitor(browser, host) {
  return async (context, hash, options) => {
    const page = await open(browser, `${host.url}#${hash}`, options);
    context.after(() => page.close());
    return page;
  };
}

/** Puts two fingers down on either side of a place, spreads them to three times as far apart, and lifts them. */
export async function spread(page, { x, y }) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...offsets) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: offsets.map((by, id) => ({ x: x + by, y, id })) });
  await touch("touchStart", -30);
  await touch("touchStart", -30, 30);
  for (const by of [45, 60, 75, 90]) {
    await touch("touchMove", -by, by);
    await page.waitForTimeout(30);
  }
  await touch("touchEnd");
}

/** Puts a finger down, moves it in a line, lets it rest, and lifts it. */
export async function swipe(page, from, to) {
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", from);
  for (const share of [0.2, 0.4, 0.6, 0.8, 1]) {
    await touch("touchMove", { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
    await page.waitForTimeout(30);
  }
  await page.waitForTimeout(300);
  await touch("touchEnd");
}
