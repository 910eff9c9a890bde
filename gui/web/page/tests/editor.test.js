// A student's own code, with a real `warpchalk serve` behind the page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { deflateSync } from "node:zlib";
import axe from "axe-core";
import { devices, launch, plainHost, reaches, scratch, shows, visitor, warpchalk, writeFiles } from "./browser.js";
import { codeOf, openEditor, retype, serve } from "./server.js";

const host = await serve("threads", "add-ten", "unified-memory");
const browser = await launch();
const visit = visitor(browser, host);
after(() => Promise.all([browser.close(), host.stop()]));

// While its question is open, a page withholds findings.
const lesson = "target=threads&page=1&revealed=1&view=threads&step=2";
const scaling = (factor) => `__global__ void scale(const float* x, float* y, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = x[i] * ${factor};
}`;
const overrunning = scaling(1).replace("y[i]", "y[i + 999]");
const adding = (body) => `__global__ void add_ten(const float* x, float* y) {\n  int i = threadIdx.x;\n  ${body}\n}\n`;
const codeField = (fields) => `code=${deflateSync(JSON.stringify(fields)).toString("base64url")}`;
const follow = (page, hash) => page.evaluate((fresh) => (location.hash = fresh), hash);

async function editing(context, hash, options) {
  const page = await visit(context, hash, options);
  await openEditor(page);
  return page;
}

async function seriousViolations(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run());
  return violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id, nodes }) => `${id} ${nodes[0].target}`);
}

test("by the keyboard alone: an error shows on its line, an edit runs, and Escape leaves", async (context) => {
  const page = await visit(context, lesson);
  await page.keyboard.press("Control+e");
  await page.locator(".cm-focused .current", { hasText: "y[i] = x[i]" }).waitFor();
  await retype(page, scaling("missing"));
  await shows(page, ".cm-line:has-text('if (i < n)') + .message", '"missing" is undefined');
  await shows(page, "#code-status", "Error on line 3");
  assert.deepEqual(await seriousViolations(page), []);

  await retype(page, overrunning);
  await shows(page, ".cm-line:has-text('999') .mark", "out-of-bounds");
  await shows(page, "#findings", "line 3");
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Control+b");
  await shows(page, ".breakpoint", "3");
  await page.keyboard.press("Escape");
  await page.locator("#picture:focus").waitFor();
});

test("an exercise gets the marks that check gives its handout, and is downloaded", async (context) => {
  warpchalk("new", "handout", "--from", "add-ten", "--handout");
  const page = await editing(context, "target=add-ten", devices.tablet);
  const attempts = {
    "y[i] = x[i] + 10; y[i + 999] = 0;": /^Marks: \d of 10/,
    'y[i] = x[i] + 10; asm("");': /^Marks: 0 of 10/,
    "y[i] = x[i] + 10;": /^Marks: Passed/,
  };
  for (const [body, verdict] of Object.entries(attempts)) {
    await retype(page, adding("y[i] = ;"));
    await shows(page, "#verdict", "Does not compile");
    await retype(page, adding(body));
    await shows(page, "#verdict", verdict);
    if (body.includes("asm")) await shows(page, "#exercise", "kernel.cu:3: error: this exercise does not allow inline PTX");

    const [saved] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Control+s")]);
    assert.equal(saved.suggestedFilename(), "kernel.cu");
    assert.equal(readFileSync(await saved.path(), "utf8"), adding(body));
    await saved.saveAs(join(scratch, "handout/kernel.cu"));
    assert.equal(/\d+ of 10/.exec(await page.textContent("#verdict"))[0], /\d+ of 10/.exec(checkHandout())[0]);
  }
});

function checkHandout() {
  try {
    warpchalk("check", "handout");
    return "10 of 10";
  } catch (failure) {
    return failure.stderr;
  }
}

test("a whole program is mended and checked, and markup in it and in its files' names stays text", async (context) => {
  const name = "<img src=x onerror=alert(1)>.cu";
  const program = (index) => `#include <cstdio>
#include "size.h"
__global__ void fill(int* y) { y[${index}] = 1; }  // <b>bold</b>
int main(int, char** words) {
  int* y;
  cudaMalloc(&y, SIZE * sizeof(int));
  fill<<<1, SIZE + 1>>>(y);
  printf("<b>%s</b>\\n", words[1]);
  return cudaDeviceSynchronize() != cudaSuccess;
}`;
  writeFiles({ [name]: `\ufeff${program("unknown").replaceAll("\n", "\r\n")}`, "size.h": "#define SIZE 4\n" });
  const page = await visit(context, "course=1");
  page.setDefaultTimeout(120_000);
  await page.click("#check");
  await page.setInputFiles("#sources", [join(scratch, name), join(scratch, "size.h")]);
  await page.fill("#ask-arguments", "'two words'");
  assert.deepEqual(await seriousViolations(page), []);
  await page.click("#ask-run");
  await shows(page, "#outcome", "It has not run");
  await openEditor(page);
  await shows(page, ".cm-line:has-text('fill(int* y)') + .message", '"unknown" is undefined');

  await retype(page, program("threadIdx.x"));
  await page.keyboard.press("Control+Enter");
  await shows(page, "#output", "<b>two words</b>");
  await shows(page, "#findings", "out-of-bounds · line 3");
  await shows(page, "#programs a", name);
  assert.equal(await page.locator("b, img:not(.cm-widgetBuffer)").count(), 0);
  assert.deepEqual(await seriousViolations(page), []);
});

test("what is typed survives a reload at once, and a link with other code", async (context) => {
  const page = await editing(context, lesson);
  await retype(page, scaling(3));
  await page.reload();
  await openEditor(page);
  assert.equal(await codeOf(page), scaling(3));

  const sender = await editing(context, lesson);
  await retype(sender, overrunning);
  await sender.click("#code-share");
  await sender.locator("#sharing[open]").waitFor();
  await follow(page, new URL(await sender.inputValue("#link")).hash);
  await shows(page, "#findings", "out-of-bounds");
  await reaches(page, (url) => !url.hash.includes("code="));
  await openEditor(page);
  await shows(page, "#code-status", "Yours is kept");
  await page.click("#code-swap");
  await page.locator("#findings:empty").waitFor({ state: "attached" });
  await openEditor(page);
  assert.equal(await codeOf(page), scaling(3));
});

test("a link whose code is too large, cut short or for another file is refused", async (context) => {
  const page = await visit(context, lesson);
  const refusals = [
    [codeField([["file.kernel.cu", " ".repeat(50 << 20)]]), "at most 1 MiB"],
    [codeField([["file.kernel.cu", scaling(4)]]).slice(0, -9), "cut short"],
    [codeField([["file.../x.cu", ""]]), "no such file"],
  ];
  for (const [field, reason] of refusals) {
    await follow(page, `${lesson}&${field}`);
    await shows(page, "#problem", reason);
  }
});

test("a program lesson runs again for another schedule, and for changed code when asked", async (context) => {
  const page = await visit(context, lesson);
  page.setDefaultTimeout(120_000);
  const ordered = page.waitForRequest(/api\/program/);
  await follow(page, "target=unified-memory&view=host&schedule=reversed");
  assert.equal((await ordered).postDataJSON().schedule, "reversed");
  await reaches(page, /unified-memory&page=/);
  await openEditor(page);
  await retype(page, "int main() { cudaFree(nullptr); return 7; }");
  await shows(page, "#code-status", "It has changed since it ran");
  await page.keyboard.press("Control+Enter");
  await page.locator("#code-status", { hasNotText: "It has changed" }).waitFor({ state: "attached" });
  await page.keyboard.press("Escape");
  await page.locator("#code").waitFor({ state: "hidden" });
  await page.keyboard.press("End");
  await shows(page, "#caption", "ends with status 7");
});

test("with no server, the editor and an exercise say what they need, and give no mark", async (context) => {
  warpchalk("site", "site", "threads", "add-ten");
  const page = await visitor(browser, await plainHost(join(scratch, "site")))(context, "target=add-ten");
  await shows(page, "#verdict", "Not marked");
  await openEditor(page);
  await shows(page, "#code-status", "This site has no compiler");
});

test("while the server is away an edit is kept, and it is marked once the server is back", async (context) => {
  const page = await editing(context, "target=add-ten");
  await host.stop();
  await retype(page, adding("y[i] = 10 + x[i];"));
  await shows(page, "#code-status", "The server cannot be reached");
  await shows(page, "#verdict", "Not marked");
  await host.start();
  await shows(page, "#verdict", "Passed: 10 of 10");
});
