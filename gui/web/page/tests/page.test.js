// Uses a small site as a student would.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import axe from "axe-core";
import { devices, launch, plainHost, reaches, scratch, shows, spread, swipe, visitor, warpchalk } from "./browser.js";

const site = join(scratch, "site");
warpchalk("site", site, "threads", "coalescing");
const host = await plainHost(site);
const browser = await launch();
after(() => browser.close());
const visit = visitor(browser, host);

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

test("estimates arrive by themselves, from what the site has compiled ahead", async (context) => {
  const page = await visit(context, "target=coalescing&view=speed&set.stride=8");
  await shows(page, "#caption", "takes an estimated");
  await page.goto(page.url().replace("view=speed", "view=scheduler"));
  await shows(page, "#caption", "issue slots");
});

test("a wrong link says what is wrong, and markup in it stays text", async (context) => {
  const page = await visit(context, "target=<b>x</b>");
  await shows(page, "#problem", "no lesson '<b>x</b>'");
});

test("a dropped recording opens, and is sent nowhere", async (context) => {
  const path = join(scratch, "mine.chalk");
  warpchalk("check", "vector-add", "--record", path);
  const page = await visit(context, sectors);
  const requests = [];
  page.on("request", (request) => request.url().startsWith("blob:") || requests.push(request.url()));
  await page.evaluate((bytes) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], "mine.chalk"));
    dispatchEvent(new DragEvent("drop", { dataTransfer }));
  }, [...readFileSync(path)]);
  await reaches(page, /target=mine.chalk/);
  assert.deepEqual(requests, []);
});

test("the theme survives a reload, even with the host gone", async (context) => {
  const page = await visit(context, sectors, { serviceWorkers: "allow" });
  await page.keyboard.press("t");
  await page.locator("html.light").waitFor();
  await page.waitForFunction(() => navigator.serviceWorker.controller !== null);
  host.online = false;
  context.after(() => (host.online = true));
  await page.reload();
  await page.locator("html.light").waitFor();
  await shows(page, "#caption", "32 sectors");
});

test("settings go to another browser in a file", async (context) => {
  const first = await visit(context, sectors);
  await first.keyboard.press("t");
  await first.locator("html.light").waitFor();
  const [saved] = await Promise.all([first.waitForEvent("download"), first.click("#save")]);
  const second = await visit(context, sectors);
  second.on("dialog", (dialog) => dialog.accept());
  const [chooser] = await Promise.all([second.waitForEvent("filechooser"), second.click("#load")]);
  await chooser.setFiles(await saved.path());
  await second.locator("html.light").waitFor();
});

test("a lesson is taken by keyboard, and the start screen remembers it after a reload", async (context) => {
  const page = await visit(context, "target=coalescing");
  await page.keyboard.press("PageDown");
  await shows(page, "#page", "How many sectors move at stride 8?");
  await page.keyboard.press("Enter");
  await page.locator("input:focus").fill("32");
  await page.keyboard.press("Enter");
  await shows(page, "#page", "Right");
  await page.evaluate(() => (location.hash = "course=1"));
  await shows(page, "#page", /Coalescing\..* [12] of \d+ pages/);
  await page.reload();
  await shows(page, "#page", /Coalescing\..* [12] of \d+ pages/);
  await page.goBack();
  await reaches(page, /revealed=1/);
});

test("Tab goes through the picture's controls, and then leaves it", async (context) => {
  const page = await visit(context, sectors);
  let presses = 0;
  for (; presses < 200 && (await page.locator("nav :focus").count()) === 0; ++presses) {
    await page.keyboard.press("Tab");
    await page.evaluate(() => new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn))));
  }
  assert.ok(presses > 20 && presses < 200, `${presses} presses`);
  await page.waitForTimeout(300);
  await page.keyboard.press("Shift+Tab");
  await page.locator("canvas.reached:focus").waitFor();
});

test("words are selected where they are drawn, and keys still work", async (context) => {
  const page = await visit(context, sectors);
  await page.locator("#passages span", { hasText: "Memory arrives in" }).dblclick({ position: { x: 20, y: 10 } });
  assert.equal(await page.evaluate(() => getSelection().toString().trim()), "Memory");
  await page.keyboard.press("ArrowRight");
  await reaches(page, /step=2/);
});

test("side by side, both captions are text", async (context) => {
  const page = await visit(context, `${sectors}&beside.set.stride=2`);
  await shows(page, "#caption", /32 sectors.*8 sectors/s);
});

test("the Real GPU view has the recorded results and the sweep", async (context) => {
  const page = await visit(context, "target=coalescing&page=5&view=gpu");
  await shows(page, "#caption", "agree bit for bit");
  await shows(page, "#passages", "Timed with blocks = 60000");
});

test("an embedded stage steps with its buttons", async (context) => {
  const page = await visit(context, `${sectors}&embed=1`, { viewport: { width: 800, height: 480 } });
  await page.keyboard.press("Escape");
  await page.getByRole("button", { name: "Step" }).click();
  await reaches(page, /step=2.*embed=1/);
  assert.equal(await page.locator("#passages", { hasText: "Memory arrives" }).count(), 0);
  assert.doesNotMatch(await page.getAttribute("#whole", "href"), /embed/);
});

test("a finger drags the timeline of a tablet", async (context) => {
  const page = await visit(context, sectors, devices.tablet);
  const { height } = await page.locator("canvas").boundingBox();
  // A little beneath it, as a finger may land.
  await swipe(page, { x: 520, y: height - 17 }, { x: 1170, y: height - 17 });
  await reaches(page, /step=16/);
});

test("a pinch on the threads zooms them, and not the page", async (context) => {
  const page = await visit(context, "target=threads&view=threads&step=1", devices.tablet);
  assert.doesNotMatch(page.url(), /zoom/);
  await spread(page, { x: 780, y: 300 });
  await reaches(page, /zoom/);
  assert.equal(await page.evaluate(() => globalThis.visualViewport.scale), 1);
});

test("a phone has readable words, sharp, in a column that a finger scrolls", async (context) => {
  const page = await visit(context, sectors, devices.phone);
  assert.equal(await page.evaluate(() => document.querySelector("canvas").width), 390 * 3);
  const sizes = await page.locator("#passages p").evaluateAll((all) => all.map((one) => parseFloat(one.style.fontSize)));
  assert.ok(Math.min(...sizes) >= 11, `${sizes}`);
  const caption = page.locator("#passages span", { hasText: "Warp 0 asks" });
  const before = await caption.boundingBox();
  await swipe(page, { x: 200, y: 400 }, { x: 200, y: 250 });
  assert.ok((await caption.boundingBox()).y < before.y - 100);
  const { height } = await page.locator("canvas").boundingBox();
  await page.touchscreen.tap(136, height - 28);
  await reaches(page, /step=2/);
});

for (const device of ["laptop", "phone"]) {
  test(`axe finds nothing serious on a ${device}`, async (context) => {
    const page = await visit(context, "target=coalescing&page=2", devices[device]);
    await page.evaluate(axe.source);
    const serious = async () => {
      const { violations } = await page.evaluate(() => globalThis.axe.run());
      return violations.filter(({ impact }) => /serious|critical/.test(impact)).map(({ id }) => id);
    };
    assert.deepEqual(await serious(), []);
    await page.keyboard.press("t");
    await page.locator("html.light").waitFor();
    await page.click("#reading");
    assert.deepEqual(await serious(), []);
  });
}
