// Holds the engine in WebAssembly to an H100's results and to the native build.
import assert from "node:assert/strict";
import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import test from "node:test";

import { check, native, root, scratch, wasm } from "./builds.mjs";

test("exact forms give an H100's bits, and approximate ones the native bits", () => {
  const forms = wasm("forms");
  assert.equal(forms.filter((form) => form.exact && form.table === "basic").length, 369);
  const wrong = (form) => form.results !== form.hardware || form.in_place !== form.hardware;
  assert.deepEqual(forms.filter((form) => form.exact && wrong(form)).map((form) => form.ptx), []);
  assert.deepEqual(forms, native("forms"));
});

test("text and numbers are read as they are natively", () => {
  const numbers = ["0.1", "-2.5e3", ".5", "1e", "+1", " 1", "0x10", "1e999", "1e-999", "5e-324", "inf", ""];
  const files = [
    ...[...numbers, "é € 漢 😀\r\n", "\ufeffé"].map((text) => Buffer.from(text)),
    Buffer.from("\ufeffé 😀\r\n", "utf16le"),
    ...["caf\xe9 \x80 \x93", "a \x81\x8d", "// \x95\\\nint x;", "\xed\xa0\x80"].map((text) => Buffer.from(text, "latin1")),
  ].map((bytes, index) => {
    const path = join(scratch, `${index}.txt`);
    writeFileSync(path, bytes);
    return path;
  });
  assert.deepEqual(wasm("text", ...files), native("text", ...files));
});

// `check` runs a lesson again, optimised, for its estimates and to weigh its notes. A page does so only for a view.
function withoutEstimates({ report }) {
  return {
    ...report,
    timeline: null,
    launches: report.launches.map((launch) => ({ ...launch, estimate: null, no_estimate: null })),
    findings: report.findings.filter((finding) => finding.severity !== "note"),
  };
}

const lessons = globSync(join(root, "scenarios/lessons/*/scenario.toml")).sort();
assert.notEqual(lessons.length, 0);
for (const file of lessons) {
  const lesson = dirname(file);
  test(`every page of ${basename(lesson)} gives the native report and captions`, () => {
    const headings = readFileSync(file, "utf8").match(/^\[\[(page|check)\]\]/gm);
    const runs = headings.map((_, page) => check(lesson, "--page", `${page + 1}`));
    const words = ["pages", lesson, ...runs.map((run) => run.path)];
    const pages = wasm(...words);
    assert.deepEqual(pages.map(withoutEstimates), runs.map(withoutEstimates));
    assert.deepEqual(pages, native(...words));
  });
}

// The faulty programs reach the findings that no lesson has. Of the sound ones, these have the most intricate names and launches.
const programs = ["programs/bugs/*.cu", "programs/programs/{dynamic_parallelism,templates_structs_lambdas}.cu", "wasm/*.cu"];
for (const file of globSync(programs.map((pattern) => join(root, "tests", pattern))).sort()) {
  test(`a recording of ${basename(file)} gives the native report`, () => {
    const flags = readFileSync(file, "utf8").match(/^\/\/ nvcc: (.*)/);
    const { path } = check(file, ...(flags ? [`--nvcc=${flags[1]}`] : []));
    assert.deepEqual(wasm("run", path)[0].report, native("run", path)[0].report);
  });
}
