// Runs the native build and the one for WebAssembly, as tools/test-wasm leaves them.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const root = join(import.meta.dirname, "../..");
export const scratch = mkdtempSync(join(tmpdir(), "warpchalk-wasm-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

const options = { encoding: "utf8", maxBuffer: 1 << 28 };

function jsonLines(program, words) {
  return execFileSync(program, words, options).trimEnd().split("\n").map(JSON.parse);
}

export function native(...words) {
  return jsonLines(process.env.WARPCHALK_NATIVE_PROBE ?? join(root, "build/bin/engine_probe"), words);
}

export function wasm(...words) {
  return jsonLines(process.execPath, [join(root, "build-web/bin/engine_probe.js"), ...words]);
}

let recordings = 0;

// Runs `warpchalk check`, and gives its report and the path of its recording.
export function check(...words) {
  const path = join(scratch, `${++recordings}.chalk`);
  const command = ["check", "--record", path, "--json", `${path}.json`, ...words];
  const run = spawnSync(join(root, "build/bin/warpchalk"), command, options);
  if (run.status !== 0 && run.status !== 1) throw new Error(`check ${words.join(" ")}: ${run.error ?? run.stderr}`);
  return { path, report: JSON.parse(readFileSync(`${path}.json`, "utf8")) };
}
