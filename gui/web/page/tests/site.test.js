// A site of a teacher's own lessons, exercises, lectures, programs and recordings.
import assert from "node:assert/strict";
import { cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { after, test } from "node:test";
import { zstdDecompressSync } from "node:zlib";
import { launch, plainHost, reaches, root, scratch, shows, visitor, warpchalk, writeFiles } from "./browser.js";

const markup = "<img src=x onerror=alert(1)>";
const recording = "<b>run.chalk";
const reference = "__global__ void add_ten(const float* x, float* y) {\n  y[threadIdx.x] = x[threadIdx.x] + 10;  // THE-SOLUTION\n}\n";
// 16 by 16 pixels of pure magenta.
const png = Buffer.from("iVBORw0KGgoAAAANSUhEUgAAABAAAAAQAQMAAAAlPW0iAAAAA1BMVEX/AP804Oa6AAAADElEQVR42mNgIA0AAAAwAAEodEl9AAAAAElFTkSuQmCC", "base64");
const hostile = "[one](javascript:alert(1)) <script>alert(1)</script> [two](data:text/html,x) $\\text{</text><script>alert(1)</script>}$";
const marked = `[[bookmark]]
target = "threads"
note = '''
**Blocks** $\\lceil n / 8 \\rceil$ ![a dot](figures/dot.png)
${hostile}'''
`;
const lesson = (title) => `title = "${title}"
summary = "${markup}"
exercise = "homework"
knob = [{ name = "blocks", default = 1, range = [1, 1000000] }]
buffer = [{ name = "x", type = "float", size = 32, fill = "i" }]
launch = [{ kernel = "spin", grid = "blocks", block = 32, args = ["x"] }]
page = [{ title = "${title}", text = "A page ${markup}" }]
`;
cpSync(join(root, "scenarios/exercises/add-ten"), join(scratch, "own/homework"), { recursive: true });
writeFiles({
  "own/homework/reference.cu": reference,
  "own/homework/private.toml": '[[input]]\nname = "A-PRIVATE-INPUT"\nset = { n = 29 }\n',
  "own/glossary.toml": '[[term]]\nname = "zebra"\ntext = "A word of the teacher\'s own."\n',
  "own/mine/scenario.toml": lesson(`Mine ${markup}`),
  "own/mine/notes.txt": "A-PRIVATE-NOTE",
  "own/mine/kernel.cu": `#include <cassert>
__global__ void spin(float* x) {
  float sum = 0;
  for (int i = 0; i < 32; ++i) sum += x[i];
  assert(sum > 0);
}
`,
  "talks/marked.lecture": marked,
  "talks/figures/dot.png": png,
  "talks/figures/unused.png": "A-PRIVATE-PICTURE",
  "demo.cu": `#include <cstdlib>
__global__ void fill(int* x) { x[threadIdx.x] = 1; }
int main(int argc, char** argv) {
  int* x;
  cudaMalloc(&x, 4 * sizeof(int));
  fill<<<1, argc > 1 ? atoi(argv[1]) : 4>>>(x);
  cudaFree(x);
}
`,
  "week.lecture": `# A-PRIVATE-COMMENT
title = "Week ${markup}"
bookmark = [
  { note = "First ${markup}", target = "own/mine", set = { blocks = 2 } },
  { note = "Too many threads", target = "demo.cu", arguments = ["5"] },
]
`,
});
warpchalk("check", "mine", "--record", recording);
const site = join(scratch, "site");
warpchalk("site", site, "threads", "mine", "week.lecture", "talks/marked.lecture", join(scratch, "demo.cu"), recording);
const host = await plainHost(site);
const browser = await launch();
after(() => browser.close());
const visit = visitor(browser, host);

/** With what is packed in a recording, and the strings that PTX spells as numbers. */
function allText(bytes) {
  const frames = [...bytes.toString("latin1").matchAll(/\x28\xb5\x2f\xfd/g)].flatMap(({ index }) => {
    try {
      return [zstdDecompressSync(bytes.subarray(index), { finishFlush: 1 })];
    } catch {
      return [];
    }
  });
  const text = Buffer.concat([bytes, ...frames]).toString("latin1");
  const numbers = text.match(/\d{1,3}((, ?|(\\n|\n)\.b8 )\d{1,3}){3,}/g) ?? [];
  return text + numbers.map((run) => Buffer.from(run.replaceAll(".b8", "").match(/\d+/g).map(Number)).toString("latin1")).join();
}

function filesOf(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  return files.map(({ parentPath, name }) => relative(folder, join(parentPath, name)));
}

test("no file holds a solution, anything private, or a path of this computer", () => {
  const texts = filesOf(site).map((path) => [path, allText(readFileSync(join(site, path)))]);
  const holding = (words) => texts.filter(([, text]) => text.includes(words)).map(([path]) => path);
  assert.ok(holding("atoi(argv[1])").includes("recordings/demo.chalk"));
  assert.ok(holding("exercises/homework/answers.toml").includes("course.json"));
  for (const secret of ["THE-SOLUTION", "A-PRIVATE", scratch, root, "/.env/"]) assert.deepEqual(holding(secret), [], secret);
});

test("a lesson that would give an exercise's reference away is refused", () => {
  writeFiles({
    "leak/scenario.toml": readFileSync(join(scratch, "own/homework/scenario.toml")),
    "leak/kernel.cu": '#include "../own/homework/reference.cu"\n',
  });
  assert.throws(() => warpchalk("site", "leaky", "threads", "homework", "leak/"), /reference solution of homework/);
  assert.ok(!existsSync(join(scratch, "leaky")));
});

test("a folder that is no site is left alone", () => {
  assert.throws(() => warpchalk("site", "own", "threads"), /neither an empty folder nor a site/);
  assert.ok(!existsSync(join(scratch, "own/index.html")));
});

test("the start screen offers what the teacher added, and markup stays text", async (context) => {
  const page = await visit(context, "");
  await reaches(page, /course=1/);
  for (const words of [`Week ${markup}`, `Mine ${markup}`, "demo.cu", recording, "Add ten"]) await shows(page, "#page", words);
  await shows(page, "#passages", "A lecture of 2 bookmarks");
  assert.equal(await page.locator("body img, body b").count(), 0);
  await page.locator("#passages span", { hasText: "A recording" }).click();
  await reaches(page, /target=%3Cb%3Erun.chalk/);
  assert.ok((await page.title()).startsWith(`Mine ${markup}`));
});

test("a lecture is walked through, and its place survives a reload", async (context) => {
  const page = await visit(context, "target=week.lecture");
  await shows(page, "#note", `First ${markup}`);
  await reaches(page, /target=mine.*set.blocks=2.*lecture=week.lecture&bookmark=1/);
  assert.equal(await page.locator("body img").count(), 0);
  await page.keyboard.press("PageDown");
  await reaches(page, /bookmark=2/);
  await page.reload();
  await shows(page, "#note", "Too many threads");
  await shows(page, "#findings", "out-of-bounds");
  await page.keyboard.press("PageUp");
  await shows(page, "#note", "First");
});

/** Whether the canvas has a pixel of the picture's colour. */
function hasMagenta() {
  const canvas = document.getElementById("picture");
  const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  return new Uint32Array(data.buffer).includes(0xffff00ff);
}

async function chooseExport(page, item) {
  await page.mouse.click(1422, 28);
  await page.getByRole("button", { name: item }).click();
}

test("a note's Markdown is drawn, saved and printed, and none of it runs", async (context) => {
  const page = await visit(context, "target=marked.lecture");
  const dialogs = [];
  page.on("dialog", (dialog) => dialogs.push(dialog.dismiss()));
  await shows(page, "#passages", "[one](javascript:alert(1)) <script>alert(1)</script>");
  await shows(page, "#passages", "⌈");
  await page.waitForFunction(hasMagenta);
  await page.locator("#passages span", { hasText: "[one]" }).click();

  const [saved] = await Promise.all([page.waitForEvent("download"), chooseExport(page, "The stage, as a figure (SVG)")]);
  assert.match(readFileSync(await saved.path(), "utf8"), /@font-face.*<text/s);
  await page.evaluate(() => (window.print = () => document.body.classList.add("printed")));
  await chooseExport(page, "The lecture, as a handout (PDF)");
  await page.locator("body.printed").waitFor();
  await shows(page, "#paper", "</text><script>alert(1)</script>");
  assert.equal(await page.locator("#paper image").count(), 1);
  assert.equal(await page.locator("body script, #paper a, #paper parsererror").count(), 0);
  assert.deepEqual(dialogs, []);
});

test("a lecture that is dropped with its picture shows it", async (context) => {
  const page = await visit(context, "target=threads");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), page.click("#open")]);
  await chooser.setFiles([join(scratch, "talks/figures/dot.png"), join(scratch, "talks/marked.lecture")]);
  await page.waitForFunction(hasMagenta);
});

test("an exercise opens, although its starter compiles with a warning", async (context) => {
  const page = await visit(context, "target=homework");
  assert.equal(await page.textContent("#problem"), "");
  await shows(page, "#passages", /\bx\[i\]/);
});

test("the teacher's glossary is there", async (context) => {
  const page = await visit(context, "target=mine");
  await page.keyboard.press("d");
  await page.getByLabel("find term").fill("zebra");
  await shows(page, "#passages", "A word of the teacher's own.");
});

test("a long run shows its progress, and stopping it loses nothing", async (context) => {
  const page = await visit(context, "target=mine&page=1&step=3");
  const [worker] = page.workers();
  const before = page.url();
  await page.keyboard.press("k");
  await page.waitForTimeout(300);
  await page.keyboard.press("End");
  await shows(page, "#busy:not([hidden])", /block [\d,]+ of 1,000,000/);
  await page.click("#stop");
  await shows(page, "#notice", "Cancelled");
  assert.equal(page.url(), before);
  assert.deepEqual(page.workers(), [worker]);
});

// It comes last, since it changes the site.
test("a new release replaces the cached one, and leaves no stale file", async (context) => {
  const page = await visit(context, "target=mine", { serviceWorkers: "allow" });
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  writeFiles({ "own/mine/scenario.toml": lesson("Rewritten"), "site/CNAME": "the host's own" });
  warpchalk("site", site, "threads", "mine");
  const listed = JSON.parse(readFileSync(join(site, "warpchalk-site.json"), "utf8"));
  assert.deepEqual(filesOf(site).sort(), [...listed, "CNAME", "warpchalk-site.json"].sort());
  assert.ok(!existsSync(join(site, "recordings")));
  await page.reload();
  await shows(page, "#page", "Rewritten");
  assert.equal((await page.evaluate(() => caches.keys())).length, 1);
});
