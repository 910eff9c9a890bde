#!/usr/bin/env python3
"""Compares warpchalk's estimates for a folder of programs with their times on a real GPU."""

import argparse
import itertools
import json
import statistics
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

RUNS = 15
CLEARLY_APART = 1.25
MOST_ERROR, LEAST_IN_ORDER = 0.13, 0.96


def times_of(*command) -> dict[str, float]:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stderr}")
    return {name: float(time) for name, time in map(str.split, done.stdout.splitlines())}


def measure(sources: list[Path]) -> dict:
    with tempfile.TemporaryDirectory() as scratch:
        def build(source: Path) -> Path:
            program = Path(scratch, source.stem)
            subprocess.run(["nvcc", "-arch=sm_90", "-lineinfo", source, "-o", program], check=True)
            return program

        with ThreadPoolExecutor() as pool:
            programs = list(pool.map(build, sources))
        measured = {}
        for source, program in zip(sources, programs):
            runs = [times_of(program) for _ in range(RUNS)]
            measured[source.name] = {}
            for name in runs[0]:
                low, median, high = statistics.quantiles([run[name] for run in runs], n=4)
                measured[source.name][name] = {"microseconds": median, "spread": round((high - low) / median, 3)}
        return measured


def score(sources: list[Path], measured: dict, tool: str) -> bool:
    real, ours = {}, {}
    for source in sources:
        real |= {name: variant["microseconds"] for name, variant in measured[source.name].items()}
        ours |= times_of(tool, "check", source)
    errors = {name: ours[name] / real[name] - 1 for name in real}
    for name, error in errors.items():
        print(f"{name:36} {ours[name]:8.1f} us, the GPU {real[name]:8.1f} {error:+7.0%}")
    pairs = [(fast, slow) for fast, slow in itertools.permutations(real, 2)
             if fast.split(".")[0] == slow.split(".")[0] and real[slow] >= real[fast] * CLEARLY_APART]
    wrong = [(fast, slow) for fast, slow in pairs if ours[fast] >= ours[slow]]
    for fast, slow in wrong:
        print(f"out of order: {fast} is faster than {slow}")
    sizes = [abs(error) for error in errors.values()]
    print(f"{len(sizes)} variants: mean error {statistics.mean(sizes):.1%}, median {statistics.median(sizes):.1%}, "
          f"worst {max(sizes):.0%}; {len(pairs) - len(wrong)} of {len(pairs)} pairs in order")
    return statistics.mean(sizes) <= MOST_ERROR and len(pairs) - len(wrong) >= LEAST_IN_ORDER * len(pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("only", nargs="?", default="", help="take the programs whose name contains this")
    action = parser.add_mutually_exclusive_group(required=True)
    action.add_argument("--tool", help="the warpchalk to score")
    action.add_argument("--measure", action="store_true", help=f"write the medians of {RUNS} runs on this GPU to expected.json")
    args = parser.parse_args()

    sources = [source for source in sorted(args.folder.glob("*.cu")) if args.only in source.name]
    if not sources:
        parser.error(f"{args.folder} has no such program")
    kept = args.folder / "expected.json"
    measured = json.loads(kept.read_text()) if kept.exists() else {}
    if args.measure:
        kept.write_text(json.dumps(measured | measure(sources), indent=1) + "\n")
        return 0
    if missing := [source.name for source in sources if source.name not in measured]:
        parser.error(f"{kept} has no times for {', '.join(missing)}")
    return int(not score(sources, measured, args.tool))


if __name__ == "__main__":
    sys.exit(main())
