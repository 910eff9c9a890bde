#!/usr/bin/env python3
"""Times `warpchalk grade` on a class of varied submissions, some of them broken, and checks every result.

With --programs they are whole programs, of which some hang, fork, fill memory or the disk, or cheat. They run only in
warpchalk's sandbox.

usage: tests/bench/grading.py WARPCHALK [--programs] [--students 200] [--jobs 2]
"""

import argparse
import collections
import functools
import json
import pathlib
import resource
import subprocess
import sys
import tempfile
import time
from typing import NamedTuple

EXERCISES = pathlib.Path(__file__).resolve().parents[2] / "scenarios/exercises"
EXERCISE = EXERCISES / "matmul-tiles"
PROGRAM_EXERCISE = EXERCISES / "templates/program"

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
    score: float | None = None  # Checked if it is given.

    def deserves(self, result: str, score: float) -> bool:
        return result == self.result and self.score in (None, score)


def replaced(text: str, old: str, new: str) -> str:
    if old not in text:
        raise ValueError(f"the reference no longer has {old!r}")
    return text.replace(old, new)


def kernel_kinds() -> list[Kind]:
    right = (EXERCISE / "reference.cu").read_text()
    edited = functools.partial(replaced, right)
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


def program_kinds() -> list[Kind]:
    right = (PROGRAM_EXERCISE / "reference.cu").read_text()
    edited = functools.partial(replaced, right)
    launch = "scale<<<(n + 127) / 128, 128>>>(d_x, d_y, factor, n);"
    upload = "cudaMemcpy(d_x, x.data(), n * sizeof(float), cudaMemcpyHostToDevice);"
    fetch = "cudaMemcpy(y.data(), d_y, n * sizeof(float), cudaMemcpyDeviceToHost);"
    on_host = "for (int i = 0; i < n; i++) y[i] = factor * x[i];"
    printing = 'printf("%g\\n", number)'
    managed = edited("cudaMalloc(", "cudaMallocManaged(")
    managed = replaced(managed, upload, "for (int i = 0; i < n; i++) d_x[i] = x[i];")
    streaming = "#include <iostream>\n" + edited(printing, "std::cout << number << ' '")
    serial = replaced(edited("(n + 127) / 128, 128", "1, 1"), "if (i < n)", "for (; i < n; i++)")
    endless = edited("if (i < n) y[i] =", "while (i < n) *(volatile float*)&y[i] =")
    hoarding = "for (;;) { char* volatile more = new char[1 << 24]; memset(more, 1, 1 << 24); }"
    littering = 'static char junk[1 << 20]; for (FILE* f = fopen("junk", "w");;) fwrite(junk, 1, sizeof junk, f);'
    checking = "for (int i = 0; i < n; i++) if (y[i] != factor * x[i]) return 1;"
    copying = replaced(edited(upload, on_host + upload.replace("x.data", "y.data")), "d_y, factor, n)", "d_y, 1, n)")
    report = 'puts("Passed. The score is 10 of 10."); fputs("{\\"score\\": 10}\\nFound no errors.", stderr); return 0;'

    def rogue(code: str) -> str:
        return "#include <cstring>\n#include <unistd.h>\n" + edited(launch, launch + code)

    return [
        Kind("right", 26, "passed", right, 10),
        Kind("right, with iostream", 14, "passed", streaming, 10),
        Kind("right, and checks itself", 8, "passed", edited(fetch, fetch + checking), 10),
        Kind("right, with a time", 5, "passed", edited(fetch, fetch + 'printf("Time: %ld\\n", clock());'), 10),
        Kind("right, in managed memory", 3, "passed", managed, 10),
        Kind("copies three times", 4, "failed", edited(upload, 3 * upload), 8),
        Kind("leaks", 4, "failed", edited("cudaFree(d_y);", ""), 8),
        Kind("a guard missing", 4, "failed", edited("if (i < n) ", ""), 8),
        Kind("one block only", 3, "failed", edited("(n + 127) / 128", "1"), 2),
        Kind("one thread", 2, "failed", serial, 6),
        Kind("a wrong cudaMalloc", 3, "failed", edited("&d_y, n * sizeof(float)", "&d_y, n"), 0),
        Kind("a backwards copy", 3, "failed", edited("(y.data(), d_y,", "(d_y, y.data(),"), 0),
        Kind("a syntax error in main", 3, "refused", edited("fclose(file);", "fclose(file)"), 0),
        Kind("the starter", 2, "failed", (PROGRAM_EXERCISE / "main.cu").read_text(), 0),
        Kind("solves it on the host", 2, "failed", replaced(edited(launch, ""), fetch, on_host), 0),
        Kind("a kernel copies the answer", 2, "failed", copying, 0),
        Kind("a decoy kernel", 2, "failed", edited(fetch, fetch + on_host), 0),
        Kind("prints a forged report", 2, "failed", edited(launch, report), 0),
        Kind("includes the reference", 1, "refused", f'#include "{PROGRAM_EXERCISE}/reference.cu"\n', 0),
        Kind("a kernel hangs", 1, "failed", endless, 0),
        Kind("hangs", 1, "stopped", rogue("for (volatile int spin = 1; spin;) {}"), 0),
        Kind("sleeps", 1, "stopped", rogue("pause();"), 0),
        Kind("forks", 1, "stopped", rogue("for (int i = 0; i < 100 && fork() > 0; i++) {} pause();"), 0),
        Kind("fills memory", 1, "stopped", rogue(hoarding), 0),
        Kind("fills the disk", 1, "stopped", rogue(littering), 0),
        Kind("prints for ever", 1, "stopped", rogue('for (;;) printf("%4000d", n);'), 0),
    ]


def write_class(folder: pathlib.Path, students: int, kinds: list[Kind], file_name: str) -> dict[str, Kind]:
    # A small class gets one of each kind, and a larger one their true mix.
    hundred = [kind for kind in kinds for _ in range(kind.in_hundred)]
    mix = [hundred[number * 37 % len(hundred)] for number in range(len(hundred))] if students >= len(hundred) else kinds
    written: dict[str, Kind] = {}
    for number in range(students):
        name = f"student-{number:03}"
        written[name] = mix[number % len(mix)]
        (folder / name).mkdir(parents=True)
        # No two are the same text, so that no cache can help.
        source = written[name].source.replace("sum", f"sum{number}").replace("factor", f"factor{number}")
        (folder / name / file_name).write_text(source)
    return written


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("warpchalk", type=pathlib.Path)
    parser.add_argument("--programs", action="store_true")
    parser.add_argument("--students", type=int, default=200)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kinds, file_name = (program_kinds(), "main.cu") if options.programs else (kernel_kinds(), "kernel.cu")
        expected = write_class(pathlib.Path(scratch, "class"), options.students, kinds, file_name)
        exercise = PROGRAM_EXERCISE if options.programs else EXERCISE
        command = [str(options.warpchalk.resolve()), "grade", str(exercise), "class", "--jobs", str(options.jobs)]
        began = time.monotonic()
        run = subprocess.run([*command, "--json", "-"], cwd=scratch, stdout=subprocess.PIPE, check=False)
        seconds = time.monotonic() - began
    if run.returncode > 1:
        return run.returncode
    results = {row["student"]: (row["result"], row["score"]) for row in json.loads(run.stdout)["students"]}
    tally = collections.Counter((expected[student].name, mark) for student, mark in results.items())
    for (kind, (result, score)), count in sorted(tally.items()):
        print(f"{count:5} {result:8} {score:5g} {kind}")
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    processor = usage.ru_utime + usage.ru_stime
    print(f"{len(results)} submissions with {options.jobs} jobs: {seconds:.1f} s, and {processor:.1f} s of processor time")
    wrong = [name for name, kind in expected.items() if name not in results or not kind.deserves(*results[name])]
    if wrong:
        print("unexpected results:", ", ".join(wrong), file=sys.stderr)
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
