// Prints how much slower the simulator is in WebAssembly than natively with WARPCHALK_VECTORS=baseline, on one core.
// To leave out the native shortcuts, set WARPCHALK_NATIVE_PROBE to an engine_probe built with -DWARPCHALK_ACCELERATE=OFF.
import assert from "node:assert/strict";
import { join } from "node:path";

import { check, native, root, wasm } from "./builds.mjs";

const sizes = { saxpy: 1 << 22, matmul_naive: 256, matmul_tiled: 256, reduce: 1 << 21, mandelbrot: 512 };
const runs = 3;
const least = (results) => Math.min(...results.map((result) => result.seconds));

process.env.WARPCHALK_VECTORS = "baseline";
const rows = [];
for (const [workload, size] of Object.entries(sizes)) {
  for (const checks of ["all", "bounds"]) {
    const { path } = check(join(root, `tests/bench/workloads/${workload}.cu`), "--checks", checks, "--", `${size}`);
    const [there, here] = [wasm, native].map((build) => build("run", ...Array(runs).fill(path)));
    assert.deepEqual(there[0].report, here[0].report);
    const figures = { native: least(here), wasm: least(there), "wasm, first run": there[0].seconds, ratio: least(there) / least(here) };
    rows.push({ workload, checks, ...Object.fromEntries(Object.entries(figures).map(([name, figure]) => [name, +figure.toFixed(3)])) });
  }
}
console.table(rows);
