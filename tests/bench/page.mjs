// Measures the page in Chromium, from a plain host on this computer. tools/test-page --speed [SITE] runs it.
import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { gzipSync } from "node:zlib";
import { launch, open, plainHost, scratch, warpchalk } from "../../gui/web/page/tests/browser.js";
import { openEditor, retype, serve } from "../../gui/web/page/tests/server.js";

const site = resolve(process.argv[2] ?? join(scratch, "site"));
if (!process.argv[2]) warpchalk("site", site);
const host = await plainHost(site);
const browser = await launch();

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
const row = (name, figures) => console.log(name.padEnd(22), figures);

// Runs in the page, before its own scripts. A frame counts once the page has painted it.
function noteFrames() {
  const frames = (globalThis.framesShown = []);
  let askedAt = 0;
  globalThis.Worker = class extends Worker {
    postMessage(request) {
      if (request.kind === "frame") askedAt = performance.now();
      super.postMessage(request);
    }

    set onmessage(hear) {
      super.onmessage = async (event) => {
        const heardAt = performance.now();
        hear(event);
        await null;
        const { kind, frame } = event.data;
        if (kind !== "frame") return;
        const at = performance.now();
        frames.push({ at, worker: heardAt - askedAt, page: at - heardAt, moving: frame.nextFrame === 0, link: frame.scene?.link });
      };
    }
  };
  addEventListener("keydown", () => (globalThis.keyAt = performance.now()), { capture: true });
  addEventListener("beforeinput", () => (globalThis.typedAt = performance.now()), { capture: true });
}

async function visit(hash, from = host) {
  const measuring = {
    async newPage(options) {
      const page = await browser.newPage(options);
      await page.addInitScript(noteFrames);
      return page;
    },
  };
  return open(measuring, `${from.url}#${hash}`, { serviceWorkers: "allow" });
}

async function firstPicture() {
  const page = await visit("target=coalescing&view=memory&step=1&set.stride=8");
  const at = await page.evaluate(() => globalThis.framesShown[0].at);
  await page.close();
  return at;
}

/** From a key on the first knob to the picture of the new run. Null if the page has none that keys turn. */
async function knobTime(page) {
  await page.keyboard.press("k");
  await page.waitForTimeout(300);
  const times = [];
  // These turn a slider, a switch or a menu.
  for (const key of ["ArrowRight", "ArrowLeft", "ArrowLeft", "ArrowRight", "Enter", "ArrowDown", "Enter"]) {
    const knobs = (link) => JSON.stringify(link.filter(({ key }) => key.startsWith("set.")));
    const before = await page.evaluate(() => globalThis.framesShown.findLast(({ link }) => link).link);
    await page.keyboard.press(key);
    await page.waitForTimeout(300);
    const after = await page.evaluate(() => globalThis.framesShown.map((one) => ({ ...one, at: one.at - globalThis.keyAt })));
    const turned = after.find(({ at, link }) => at > 0 && link && knobs(link) !== knobs(before));
    if (turned) times.push(turned.at);
  }
  await page.keyboard.press("Escape");
  return times.length > 0 ? Math.max(...times) : null;
}

/** A frame is asked for only while something moves, so the rests between steps are left out. */
async function animation(page) {
  await page.keyboard.press("Home");
  await page.keyboard.press("Space");
  await page.evaluate(() => (globalThis.framesShown.length = 0));
  await page.waitForTimeout(2500);
  const frames = await page.evaluate(() => globalThis.framesShown);
  const gaps = frames.slice(1).flatMap(({ at }, i) => (frames[i].moving ? [at - frames[i].at] : []));
  const rate = (1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap, 0);
  return { rate, worker: median(frames.map((one) => one.worker)), page: median(frames.map((one) => one.page)) };
}

/** From the change to the picture of its run, so with the pause that ends typing. Each text is new to the server. */
async function editTimes(target, kernel) {
  const server = await serve(target);
  const page = await visit(`target=${target}`, server);
  await openEditor(page);
  const times = [];
  for (let i = 0; i < 9; ++i) {
    await page.waitForTimeout(1000);
    await retype(page, kernel(Math.random()));
    const shown = () => globalThis.framesShown.find(({ at, link }) => link && at > globalThis.typedAt)?.at - globalThis.typedAt;
    times.push(await (await page.waitForFunction(shown)).jsonValue());
  }
  await page.close();
  await server.stop();
  return `${median(times).toFixed(0)} ms, the median of 9; slowest ${Math.max(...times).toFixed(0)} (under 500)`;
}

const code = readdirSync(site).filter((name) => /\.(wasm|js)$/.test(name));
const bytes = code.reduce((sum, name) => sum + gzipSync(readFileSync(join(site, name))).length, 0);
row("gzipped code", `${(bytes / 1e6).toFixed(2)} MB (under 5)`);
const openings = [];
for (let i = 0; i < 5; ++i) openings.push(await firstPicture());
row("first picture", `${median(openings).toFixed(0)} ms, the median of 5 (under 2000)`);

const scale = "__global__ void scale(const float* x, float* y, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x;";
row("edit, through serve", await editTimes("threads", (number) => `${scale} if (i < n) y[i] = x[i] * ${number}f; }`));
const addTen = "__global__ void add_ten(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x] + 10; }";
row("edit, with marks", await editTimes("add-ten", (number) => `${addTen} // ${number}`));

row("\nlesson", " slowest knob (under 100 ms) · frames a second (60) · a frame's ms in the worker, the page");
const paths = Object.keys(JSON.parse(readFileSync(join(site, "course.json"), "utf8")));
const page = await visit("");
await page.waitForFunction(() => navigator.serviceWorker.controller !== null, null, { timeout: 120_000 });
for (const lesson of paths.flatMap((path) => /^lessons\/(.*)\/scenario.toml$/.exec(path)?.[1] ?? [])) {
  await page.evaluate((name) => (location.hash = `target=${name}&page=1`), lesson);
  await page.waitForURL(/view=/, { waitUntil: "commit" });
  const { rate, worker, page: painting } = await animation(page);
  await page.keyboard.press("Home");
  const knob = await knobTime(page);
  row(lesson, `${(knob?.toFixed(0) ?? "-").padStart(5)} ${rate.toFixed(1).padStart(7)} ${worker.toFixed(1).padStart(7)} ${painting.toFixed(1).padStart(7)}`);
}
await browser.close();
