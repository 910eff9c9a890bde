#!/usr/bin/env python3
"""Times `warpchalk grade` on a class of varied submissions, some of them broken, and checks every result.

usage: tests/bench/grading.py WARPCHALK [--students 200] [--jobs 2]
"""

import argparse
import collections
import json
import pathlib
import resource
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

EXERCISE = pathlib.Path(__file__).resolve().parents[2] / "scenarios/exercises/matmul-tiles"

HOST_CODE = """
int main() {
  std::vector<float> host(64, 1.0f);
  float* device;
  cudaMalloc(&device, 3 * 64 * sizeof(float));
  matmul<<<dim3(2, 2), dim3(TILE, TILE)>>>(device, device + 64, device + 128, 8, 8, 8);
  std::cout << cudaGetErrorString(cudaDeviceSynchronize()) << std::endl;
}
"""


class Kind(NamedTuple):
    name: str
    in_hundred: int
    result: str
    source: str


def kinds() -> list[Kind]:
    right = (EXERCISE / "reference.cu").read_text()

    def edited(old: str, new: str) -> str:
        if old not in right:
            raise ValueError(f"the reference no longer has {old!r}")
        return right.replace(old, new)

    includes = "#include <array>\n#include <iostream>\n#include <vector>\n#include <cuda_runtime.h>\n"
    doubling = "".join(f"#define M{level} M{level - 1} M{level - 1}\n" for level in range(1, 41))
    return [
        Kind("right", 30, "passed", right),
        Kind("right, with a main", 20, "passed", includes + right + HOST_CODE),
        Kind("right, and needs nvcc", 10, "passed", includes + edited("0.0f;\n  for", "std::array{0.0f}[0];\n  for") + HOST_CODE),
        Kind("the starter", 6, "failed", (EXERCISE / "kernel.cu").read_text()),
        Kind("a barrier missing", 8, "failed", edited("__syncthreads();  // All have used them.", "")),
        Kind("a guard missing", 8, "failed", edited("if (row < m && col < n) ", "")),
        Kind("indices swapped", 6, "failed", edited("b[j][tx]", "b[tx][j]")),
        Kind("a syntax error", 5, "refused", edited("float sum = 0.0f;", "float sum = 0.0f")),
        Kind("includes the reference", 1, "refused", f'#include "{EXERCISE}/reference.cu"\n'),
        Kind("loops for ever", 3, "failed", edited("at += TILE", "at += 0")),
        Kind("prints for ever", 1, "failed", edited("float sum = 0.0f;", 'float sum = 0; while (m) printf("%d", m);')),
        Kind("exhausts memory", 1, "stopped", "__device__ char hoard[1L << 31] = {1};\n" + right),
        Kind("hangs the compiler", 1, "stopped", "#define M0 m +\n" + doubling + edited("0.0f;\n  for", "M40 0;\n  for")),
    ]


def write_class(folder: pathlib.Path, students: int) -> dict[str, Kind]:
    hundred = [kind for kind in kinds() for _ in range(kind.in_hundred)]
    written: dict[str, Kind] = {}
    for number in range(students):
        name = f"student-{number:03}"
        written[name] = hundred[number * 37 % len(hundred)]
        (folder / name).mkdir(parents=True)
        # No two are the same text, so that no cache can help.
        (folder / name / "kernel.cu").write_text(written[name].source.replace("sum", f"sum{number}"))
    return written


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpchalk", type=pathlib.Path)
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        expected = write_class(pathlib.Path(scratch, "class"), options.students)
        command = [str(options.warpchalk.resolve()), "grade", str(EXERCISE), "class", "--jobs", str(options.jobs)]
        began = time.monotonic()
        run = subprocess.run([*command, "--json", "-"], cwd=scratch, stdout=subprocess.PIPE, check=False)
        seconds = time.monotonic() - began
    if run.returncode > 1:
        return run.returncode
    results: dict[str, str] = {row["student"]: row["result"] for row in json.loads(run.stdout)["students"]}
    for (kind, result), count in sorted(collections.Counter((expected[s].name, r) for s, r in results.items()).items()):
        print(f"{count:5} {result:8} {kind}")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = usage.ru_utime + usage.ru_stime
    print(f"{len(results)} submissions with {options.jobs} jobs: {seconds:.1f} s, and {processor:.1f} s of processor time")
    wrong = [name for name, kind in expected.items() if results.get(name) != kind.result]
    if wrong:
        print("unexpected results:", ", ".join(wrong), file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
