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
# The argument for a tenth of the work, or just over; that for the whole of it; and the bytes on the device then.
SIZES = {
    "saxpy": (1 << 22, 10 << 22, 8 * (10 << 22)),
    "matmul_naive": (528, 1136, 12 * 1136**2),
    "matmul_tiled": (528, 1136, 12 * 1136**2),
    "reduce": (1 << 24, 10 << 24, 4 * (10 << 24)),
    "mandelbrot": (1024, 3238, 4 * 3238**2),
    "histogram": (1 << 23, 10 << 23, 10 << 23),
    "scatter": (1 << 22, 10 << 22, 4 * (10 << 22)),
}
# Large enough that the sampled checks and the estimate, which take one core, are a small part.
LARGE_SIZES = {"matmul_tiled": 2064, "reduce": 1 << 29, "histogram": 40 << 23}
RACING_LINES = (100, 1000)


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
    options: tuple[str, ...] = ()
    status: int = 0


def run_once(tool: str, setting: Setting) -> Measurement:
    command = [tool, "check", str(setting.source), "--nvcc=-O2", "--checks", setting.checks, "--jobs", str(setting.jobs)]
    command += ["--clock", "real", *setting.options]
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
    if os.waitstatus_to_exitcode(status) != setting.status:
        sys.exit(f"{' '.join(command)} failed:\n{text}")
    times = re.search(r"loop_s=(\S+) kernel_s=(\S+)", text)
    loop, kernel = (float(times[1]), float(times[2])) if times else (0.0, 0.0)
    return Measurement(loop, kernel, total, usage.ru_maxrss / 1024)


def measure(tool: str, runs: int, settings: list[Setting]) -> list[Measurement]:
    """The medians for each setting. They take turns, so that a busy moment falls on all alike."""
    for setting in {setting.options: setting for setting in reversed(settings)}.values():
        run_once(tool, setting)  # Compiles it.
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
    print_heading("Workload", *(f"{title}, `{checks}`" for title in sets for checks in modes))
    for name in SIZES:
        settings = [Setting(WORKLOADS / f"{name}.cu", checks, 1, vectors) for vectors in sets.values() for checks in modes]
        print_row(name, *(f"{one.ratio:.2f}" for one in measure(tool, runs, settings)))


def print_growth(tool: str, runs: int) -> None:
    print_heading("Workload", "Time grows", "Memory grows", "Peak MiB", "On two jobs", "Its limit", "Gain from two jobs")
    for name, (few, many, device_bytes) in SIZES.items():
        source = WORKLOADS / f"{name}.cu"
        settings = [Setting(source, size=few), Setting(source, size=many), Setting(source, jobs=2, size=many)]
        small, large, together = measure(tool, runs, settings)
        print_row(
            name,
            f"{large.kernel_seconds / small.kernel_seconds:.1f}",
            f"{large.peak_mib / small.peak_mib:.1f}",
            f"{large.peak_mib:.0f}",
            f"{together.peak_mib:.0f}",
            f"{4 * device_bytes / 2**20 + 200:.0f}",
            f"{large.kernel_seconds / together.kernel_seconds:.2f}",
        )


def print_gains(tool: str, runs: int) -> None:
    print_heading("Workload", "Seconds", "Gain from two jobs")
    for name, size in LARGE_SIZES.items():
        alone, together = measure(tool, runs, [Setting(WORKLOADS / f"{name}.cu", jobs=jobs, size=size) for jobs in (1, 2)])
        print_row(name, f"{alone.kernel_seconds:.2f}", f"{alone.kernel_seconds / together.kernel_seconds:.2f}")


def print_races(tool: str, runs: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = []
        for count in RACING_LINES:
            lines = Path(folder, f"{count}.inc")
            lines.write_text("".join(f"counts[(threadIdx.x + {line}) % 64] += {line + 1};\n" for line in range(count)))
            options = ("-I", folder, f"-DLINES=<{lines.name}>")
            settings.append(Setting(WORKLOADS / "racing_lines.cu", options=options, status=1))
        print_heading("Lines that all race", "Seconds", "Peak MiB")
        for count, one in zip(RACING_LINES, measure(tool, runs, settings)):
            print_row(str(count), f"{one.kernel_seconds:.2f}", f"{one.peak_mib:.0f}")


def print_overheads(tool: str, runs: int) -> None:
    print_heading("Overhead", "Measured")
    (launches,) = measure(tool, runs, [Setting(WORKLOADS / "tiny_launches.cu")])
    print_row("10,000 launches of one warp", f"{launches.kernel_seconds:.2f} s")
    (cached,) = measure(tool, runs, [Setting(ROOT / "tests/programs/programs/vector_add.cu")])
    print_row("A cached `check` of `vector_add.cu`", f"{cached.total_seconds:.2f} s")
    (loop,) = measure(tool, 1, [Setting(WORKLOADS / "timing_loop.cu", jobs=2)])
    print_row("A tiled product of 2,048 x 2,048, launched 20 times, on two jobs", f"{loop.total_seconds:.1f} s")


TABLES = {
    "ratios": print_ratios,
    "growth": print_growth,
    "gains": print_gains,
    "races": print_races,
    "overheads": print_overheads,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=str(ROOT / "run"), help="the command to measure (default: ./run)")
    parser.add_argument("--runs", type=int, default=3, help="of each setting; the median counts (default: 3)")
    parser.add_argument("--only", choices=TABLES, help="print just this table")
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else TABLES:
        TABLES[name](arguments.tool, arguments.runs)


if __name__ == "__main__":
    main()
