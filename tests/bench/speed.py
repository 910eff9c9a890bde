#!/usr/bin/env python3
"""Measures the simulator's speed and memory, and prints the tables of docs/performance.md."""

import argparse
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
WORKLOADS = ROOT / "tests/bench/workloads"
# The argument that gives a tenth of the work, or just over, and then the whole of it.
SIZES = {
    "saxpy": (1 << 22, 10 << 22),
    "matmul_naive": (528, 1136),
    "matmul_tiled": (528, 1136),
    "reduce": (1 << 22, 10 << 22),
    "mandelbrot": (1024, 3238),
}


@dataclass
class Measurement:
    loop_seconds: float
    kernel_seconds: float
    total_seconds: float
    peak_mib: float

    @property
    def ratio(self) -> float:
        return self.kernel_seconds / self.loop_seconds


@dataclass
class Setting:
    source: Path
    checks: str = "all"
    jobs: int = 1
    vectors: str = ""
    size: int | None = None


def run_once(tool: str, setting: Setting) -> Measurement:
    command = [tool, "check", str(setting.source), "--nvcc=-O2", "--checks", setting.checks, "--jobs", str(setting.jobs)]
    if setting.size is not None:
        command += ["--", str(setting.size)]
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        environment = {**os.environ, "WARPCHALK_VECTORS": setting.vectors}
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        total = time.perf_counter() - start
        output.seek(0)
        text = output.read()
    if status != 0:
        sys.exit(f"{' '.join(command)} failed:\n{text}")
    times = re.search(r"loop_s=(\S+) kernel_s=(\S+)", text)
    loop, kernel = (float(times[1]), float(times[2])) if times else (0.0, 0.0)
    return Measurement(loop, kernel, total, usage.ru_maxrss / 1024)


def measure(tool: str, runs: int, settings: list[Setting]) -> list[Measurement]:
    """The medians for each setting. They take turns, so that a busy moment falls on all alike."""
    run_once(tool, settings[0])  # Compiles it.
    rounds = [[run_once(tool, setting) for setting in settings] for _ in range(runs)]
    return [
        Measurement(*(statistics.median(getattr(one, field) for one in column) for field in vars(column[0])))
        for column in zip(*rounds)
    ]


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print("|" + "---|" * len(cells))


def vector_sets() -> dict[str, str]:
    """Those that this processor has, widest first, each with its value of WARPCHALK_VECTORS."""
    flags = Path("/proc/cpuinfo").read_text().split()
    sets = [("AVX-512", "avx512vl", ""), ("AVX2", "avx2", "avx2"), ("Portable", "sse2", "baseline")]
    return {title: value for title, flag, value in sets if flag in flags}


def print_ratios(tool: str, runs: int) -> None:
    sets = vector_sets()
    modes = ("bounds", "all")
    print_heading("Workload", *(f"{title}, `{checks}`" for title in sets for checks in modes), "Two jobs against one")
    for name in [*SIZES, "scatter"]:
        source = WORKLOADS / f"{name}.cu"
        settings = [Setting(source, checks, 1, vectors) for vectors in sets.values() for checks in modes]
        *alone, together = measure(tool, runs, [*settings, Setting(source, jobs=2)])
        gain = alone[1].kernel_seconds / together.kernel_seconds
        print_row(name, *(f"{one.ratio:.2f}" for one in alone), f"{gain:.2f}")


def print_growth(tool: str, runs: int) -> None:
    print_heading("Workload", "Time grows by", "Memory grows by", "Memory then, in MiB", "Two jobs against one, then")
    for name, (few, many) in SIZES.items():
        source = WORKLOADS / f"{name}.cu"
        settings = [Setting(source, size=few), Setting(source, size=many), Setting(source, jobs=2, size=many)]
        small, large, together = measure(tool, runs, settings)
        print_row(
            name,
            f"{large.kernel_seconds / small.kernel_seconds:.1f}",
            f"{large.peak_mib / small.peak_mib:.1f}",
            f"{large.peak_mib:.0f}",
            f"{large.kernel_seconds / together.kernel_seconds:.2f}",
        )


def print_overheads(tool: str, runs: int) -> None:
    print_heading("Overhead", "Measured")
    (launches,) = measure(tool, runs, [Setting(WORKLOADS / "tiny_launches.cu")])
    print_row("10,000 launches of one warp", f"{launches.kernel_seconds:.2f} s")
    (cached,) = measure(tool, runs, [Setting(ROOT / "tests/programs/programs/vector_add.cu")])
    print_row("A cached `check` of `vector_add.cu`", f"{cached.total_seconds:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=str(ROOT / "run"), help="the command to measure (default: ./run)")
    parser.add_argument("--runs", type=int, default=5, help="of each setting; the median counts (default: 5)")
    arguments = parser.parse_args()
    for table in (print_ratios, print_growth, print_overheads):
        table(arguments.tool, arguments.runs)


if __name__ == "__main__":
    main()
