#!/usr/bin/env python3
"""Times `warpchalk serve` under a class that edits kernels, alone and then among endless and hungry programs.

usage: tests/bench/serve_load.py WARPCHALK [--clients 200] [--seconds 60] [--programs 10] [--build as-written]

It starts its own server on loopback, which needs the built page (`tools/build-page`). It fails if a kernel is lost, or
if the 95th percentile is above a second.
"""

import argparse
import collections
import gzip
import http.client
import json
import os
import pathlib
import random
import re
import subprocess
import sys
import threading
import time
import urllib.parse

SCENARIOS = pathlib.Path(__file__).resolve().parents[2] / "scenarios"
SECONDS_BETWEEN_EDITS = 10

ROGUES = [
    "int main() { cudaFree(0); for (volatile int x = 0;; x = x + 1) {} }",
    "__global__ void spin(int* x) { for (int i = 0; i >= 0; i = (i + 1) % 9999) x[i % 32] += i; }\n"
    "int main() { int* x; cudaMalloc(&x, 128); cudaMemset(x, 0, 128); spin<<<1, 1>>>(x); cudaDeviceSynchronize(); }",
    "#include <cstring>\nchar* volatile kept;\n"
    "int main() { cudaFree(0); for (;;) memset(kept = (char*)malloc(1 << 24), 1, 1 << 24); }",
]


def kernels() -> list[tuple[str, str, str]]:
    """Each exercise's solution and each lesson's kernel that needs no macro, with its scenario and its name."""
    found = []
    for source in sorted([*SCENARIOS.glob("exercises/*/reference.cu"), *SCENARIOS.glob("lessons/*/kernel.cu")]):
        scenario = (source.parent / "scenario.toml").read_text()
        name = re.search(r'^kernel = "(\w+)"', scenario, re.MULTILINE)
        if name and "macro" not in scenario:
            found.append((source.parent.name, source.read_text(), name[1]))
    return found


def post(link: urllib.parse.SplitResult, route: str, client: str, order: dict) -> tuple[int, bytes]:
    connection = http.client.HTTPConnection(link.netloc, timeout=300)
    headers = {"Content-Type": "application/json", "Warpchalk-Client": client, "Accept-Encoding": "gzip"}
    try:
        connection.request("POST", link.path + route, json.dumps({"format": 1, **order}), headers)
        reply = connection.getresponse()
        body = reply.read()
        return reply.status, gzip.decompress(body) if reply.getheader("Content-Encoding") else body
    except (OSError, http.client.HTTPException):
        return 0, b""
    finally:
        connection.close()


def busy_seconds(server: int) -> float:
    """The processor time of the server, of its nursery, and of the workers that have ended."""
    nurseries = pathlib.Path(f"/proc/{server}/task/{server}/children").read_text().split()
    states = [pathlib.Path(f"/proc/{process}/stat").read_text().split() for process in [server, *nurseries]]
    return sum(int(ticks) for state in states for ticks in state[13:17]) / os.sysconf("SC_CLK_TCK")


def run_class(server: int, link: urllib.parse.SplitResult, options: argparse.Namespace, programs: int) -> bool:
    choices = kernels()
    waits: list[float] = []
    lost: list[str] = []
    endings: list[str] = []
    start = time.monotonic() + 0.5

    def edit(client: int) -> None:
        draw = random.Random(client)
        due = start + draw.uniform(0, SECONDS_BETWEEN_EDITS)
        while due < start + options.seconds:
            scenario, source, name = draw.choice(choices)
            mark = f"edit_{client}_{time.monotonic_ns()}"
            order = {"scenario": scenario, "source": f"{source}__device__ int {mark};\n", "names": [name]}
            time.sleep(max(0.0, due - time.monotonic()))
            status, body = post(link, "api/kernel", f"s{client}", {**order, "build": options.build})
            # From when it was due, so that a slow answer cannot hide the next one's wait.
            waits.append(time.monotonic() - due)
            if status != 200 or mark not in json.loads(body).get("kernel", {}).get("image", {}).get("ptx", ""):
                lost.append(f"{scenario}: {status} {body[:200]!r}")
            due += SECONDS_BETWEEN_EDITS

    def misbehave(client: int) -> None:
        while time.monotonic() < start + options.seconds:
            text = f"{ROGUES[client % len(ROGUES)]}\n// {client} {time.monotonic_ns()}\n"
            status, body = post(link, "api/program", f"rogue{client}", {"files": [{"name": "main.cu", "text": text}]})
            is_error = body.startswith(b"{")
            endings.append(json.loads(body)["error"]["message"].split(", so")[0] if is_error else f"status {status}")
            time.sleep(3)

    threads = [threading.Thread(target=misbehave, args=[client]) for client in range(programs)]
    threads += [threading.Thread(target=edit, args=[client]) for client in range(options.clients)]
    busy = busy_seconds(server)
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()

    waits.sort()
    median, high = waits[len(waits) // 2], waits[len(waits) * 95 // 100]
    print(f"{options.clients} clients and {programs} rogue programs: {len(waits)} kernels, {len(lost)} lost")
    print(f"  median {median * 1000:.0f} ms, 95th percentile {high * 1000:.0f} ms, longest {waits[-1] * 1000:.0f} ms")
    if not programs:
        print(f"  {(busy_seconds(server) - busy) / len(waits) * 1000:.0f} ms of processor time for each")
    for text, count in collections.Counter(lost + endings).most_common(10):
        print(f"  {count} x {text}")
    return not lost and high <= 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("warpchalk")
    parser.add_argument("--clients", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--programs", type=int, default=10)
    parser.add_argument("--build", choices=["as-written", "optimised"], default="as-written")
    options = parser.parse_args()

    started = time.monotonic()
    with subprocess.Popen([options.warpchalk, "serve", "--port", "0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            link = urllib.parse.urlsplit(server.stdout.readline().strip())
            if not link.netloc:
                return 2
            print(f"The link came after {time.monotonic() - started:.1f} s")
            # The list of files comes once all is compiled ahead.
            listing = http.client.HTTPConnection(link.netloc)
            listing.request("GET", link.path + "warpchalk-site.json")
            listing.getresponse().read()
            held = [run_class(server.pid, link, options, programs) for programs in sorted({0, options.programs})]
        finally:
            server.terminate()
    return 0 if all(held) else 1


if __name__ == "__main__":
    sys.exit(main())
