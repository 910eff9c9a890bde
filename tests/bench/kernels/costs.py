#!/usr/bin/env python3
"""Prints what a warp's machine instruction costs to simulate, in steps of the serial loop of a matrix product.

usage: tests/bench/kernels/costs.py build/bin/warpchalk FOLDER...
"""

import json
import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

PRODUCT = Path(__file__).resolve().parents[1] / "workloads/matmul_naive.cu"
SIDE = 528


def check(tool: str, source: Path, *options: str) -> tuple[str, dict]:
    with tempfile.NamedTemporaryFile() as report:
        command = [tool, "check", str(source), "--jobs", "1", "--clock", "real", "--json", report.name, *options]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        return printed, json.loads(Path(report.name).read_text())


def seconds_of_a_step(tool: str) -> float:
    runs = (check(tool, PRODUCT, "--nvcc=-O2", "--", str(SIDE))[0] for _ in range(5))
    return statistics.median(float(re.findall(r"loop_s=(\S+)", run)[0]) for run in runs) / SIDE**3


def seconds_of_an_instruction(tool: str, source: Path) -> dict[str, float]:
    printed, report = check(tool, source, "-DONLY_ONCE")
    microseconds = {name: float(time) for name, time in map(str.split, printed.splitlines())}
    seconds = {}
    for work in report["ranges"]:
        launches = report["launches"][work["first_launch"] :][: work["launches"]]
        instructions = sum(launch["estimate"]["machine_instructions"] for launch in launches)
        seconds[work["name"]] = microseconds[work["name"]] / 1e6 / instructions
    return seconds


def main() -> None:
    tool, *folders = sys.argv[1:]
    step = seconds_of_a_step(tool)
    costs = {}
    for source in sorted(source for folder in folders for source in Path(folder).glob("*.cu")):
        for name, seconds in seconds_of_an_instruction(tool, source).items():
            costs[name] = seconds / step
            print(f"{name:36} {costs[name]:8.1f}", flush=True)
    worst = max(costs, key=costs.__getitem__)
    print(f"{len(costs)} variants: geometric mean {statistics.geometric_mean(costs.values()):.1f}, "
          f"worst {costs[worst]:.0f} in {worst}")


if __name__ == "__main__":
    main()
