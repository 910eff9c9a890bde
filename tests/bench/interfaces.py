#!/usr/bin/env python3
"""Prints the processor seconds that each way of using warpchalk takes on the given programs, once they are built.

usage: tests/bench/interfaces.py build/bin/warpchalk PROGRAM.cu...

The last row runs the browser's engine under Node, and needs what tools/test-wasm builds.
"""
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def seconds(*command: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def measure(tool: str, program: str, folder: Path) -> dict[str, float]:
    recording, picture = folder / "run.chalk", folder / "run.png"
    node, engine = ROOT / ".env-web/bin/node", ROOT / "build-web/bin/engine_probe.js"
    same = ["--jobs", "1", "--build", "optimised"]
    figures = {"first check, with nvcc": seconds(tool, "check", program, *same)}
    figures["check"] = seconds(tool, "check", program, *same)
    figures["check --record"] = seconds(tool, "check", program, *same, "--record", recording)
    figures["check of the recording"] = seconds(tool, "check", recording, "--jobs", "1")
    figures["trace"] = seconds(tool, "trace", program, *same)
    figures["export, the last step"] = seconds(tool, "export", program, *same, "--step", "end", "-o", picture)
    figures["export of the recording"] = seconds(tool, "export", recording, "--jobs", "1", "-o", picture)
    figures["the recording in WebAssembly"] = seconds(node, engine, "run", recording)
    return figures


def main() -> None:
    tool, *programs = sys.argv[1:]
    with tempfile.TemporaryDirectory() as folder:
        columns = [measure(tool, program, Path(folder)) for program in programs]
    print(" " * 30 + "".join(f"{Path(program).stem[:14]:>16}" for program in programs))
    for row in columns[0]:
        print(f"{row:30}" + "".join(f"{column[row]:16.2f}" for column in columns))


if __name__ == "__main__":
    main()
