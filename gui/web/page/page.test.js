// Uses a small site as a student would, after tools/build-page. CHROMIUM may name the browser.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { extname, join } from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { chromium } from "playwright-core";

const warpchalk = join(import.meta.dirname, "../../../build/bin/warpchalk");
const scratch = mkdtempSync(join(tmpdir(), "warpchalk-page-"));
const site = join(scratch, "site");
execFileSync(warpchalk, ["site", site, "threads", "coalescing", "grid-stride"], { stdio: "pipe" });

const folder = "/any/path/";
const types = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };
let online = true;
const server = createServer(({ url }, response) => {
  if (!online) return response.destroy();
  const name = url.slice(folder.length) || "index.html";
  readFile(join(site, name)).then(
    (bytes) => response.writeHead(200, { "content-type": types[extname(name)] ?? "application/octet-stream" }).end(bytes),
    () => response.writeHead(404).end(),
  );
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
after(async () => {
  await browser.close();
  server.close();
  rmSync(scratch, { recursive: true });
});

const drawn = (page) => page.locator("#caption:not(:empty)").waitFor({ state: "attached" });
const reaches = (page, pattern) => page.waitForURL(pattern, { waitUntil: "commit" });
const shows = (page, id, words) => page.locator(id, { hasText: words }).waitFor({ state: "attached" });

async function visit(context, hash, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1600, height: 926 }, ...options });
  context.after(() => page.close());
  page.setDefaultTimeout(15_000);
  await page.goto(`http://127.0.0.1:${server.address().port}${folder}#${hash}`);
  await drawn(page);
  return page;
}

const sectors = "target=coalescing&view=memory&step=1&set.stride=8";

test("a link opens a lesson, which steps both ways", async (context) => {
  const page = await visit(context, sectors);
  await shows(page, "#caption", "32 sectors");
  const caption = await page.textContent("#caption");
  await page.keyboard.press("ArrowRight");
  await reaches(page, /step=2/);
  assert.notEqual(await page.textContent("#caption"), caption);
  await page.keyboard.press("ArrowLeft");
  await reaches(page, /step=1/);
  assert.equal(await page.textContent("#caption"), caption);
});

test("a knob changes the address, and Back and Forward turn it", async (context) => {
  const page = await visit(context, "target=coalescing&page=2&view=memory&step=1&set.stride=2");
  await page.keyboard.press("k");
  await page.waitForTimeout(300);
  await page.keyboard.press("ArrowRight");
  await reaches(page, /stride=3/);
  await shows(page, "#caption", "12 sectors");
  await page.goBack();
  await shows(page, "#caption", "8 sectors");
  await page.goForward();
  await shows(page, "#caption", "12 sectors");
});

test("a wrong link says what is wrong, and markup in it stays text", async (context) => {
  const page = await visit(context, "target=<b>x</b>");
  await shows(page, "#problem", "no lesson '<b>x</b>'");
});

test("a dropped recording opens, and is sent nowhere", async (context) => {
  const path = join(scratch, "mine.chalk");
  execFileSync(warpchalk, ["check", "vector-add", "--record", path], { stdio: "pipe" });
  const page = await visit(context, sectors, { serviceWorkers: "block" });
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "mine.chalk"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, [...readFileSync(path)]);
  await reaches(page, /target=mine.chalk/);
  assert.deepEqual(requests, []);
});

test("the theme survives a reload, even with the host gone", async (context) => {
  const page = await visit(context, sectors);
  await page.keyboard.press("t");
  await page.locator("html.light").waitFor();
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  online = false;
  context.after(() => (online = true));
  await page.reload();
  await page.locator("html.light").waitFor();
  await shows(page, "#caption", "32 sectors");
});

test("settings go to another browser in a file", async (context) => {
  const first = await visit(context, sectors, { serviceWorkers: "block" });
  await first.keyboard.press("t");
  await first.locator("html.light").waitFor();
  const [saved] = await Promise.all([first.waitForEvent("download"), first.click("#save")]);
  const second = await visit(context, sectors, { serviceWorkers: "block" });
  second.on("dialog", (dialog) => dialog.accept());
  const [chooser] = await Promise.all([second.waitForEvent("filechooser"), second.click("#load")]);
  await chooser.setFiles(await saved.path());
  await second.locator("html.light").waitFor();
});

test("an exercise is there only as its handout", () => {
  const paths = Object.keys(JSON.parse(readFileSync(join(site, "course.json"), "utf8")));
  const names = paths.filter((path) => path.startsWith("exercises/")).map((path) => path.split("/").at(-1));
  assert.deepEqual(names, ["answers.toml", "exercise.toml", "kernel.cu", "scenario.toml"]);
});

for (const [device, viewport] of Object.entries({ laptop: { width: 1366, height: 768 }, phone: { width: 390, height: 844 } })) {
  test(`axe finds nothing serious on a ${device}`, async (context) => {
    const page = await visit(context, "target=coalescing", { viewport });
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => globalThis.axe.run());
    assert.deepEqual(violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id }) => id), []);
  });
}
