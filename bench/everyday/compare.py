#!/usr/bin/env python3
"""Times `fusile-bench everyday` beside its Python peers, checks the results, and prints a table.

    bench/everyday/compare.py -d cuda0,d0                 # beside PyTorch, torch.compile, JAX and CuPy
    bench/everyday/compare.py -d cpu -n 2^24 softmax      # beside NumPy
    bench/everyday/compare.py -d cpu -g toolbox           # `fusile-bench toolbox`, beside SciPy

A time is the median of warm calls that wait, in ms. A ratio is the fastest peer's time over Fusile's.
A first call has a new process and empty caches. It exits with 1 if a checksum differs.
"""

import argparse
import csv
import io
import multiprocessing
import os
import statistics
import subprocess
import sys
import tempfile
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import toolbox_peers  # noqa: F401 (it adds to WORKLOADS)
from libraries import LIBRARIES
from peers import COMPILERS, WORKLOADS

# For each group: on the CPU, and on a GPU.
USUAL_PEERS = {
    "everyday": ("NumPy", "PyTorch,torch.compile,JAX,CuPy"),
    "toolbox": ("SciPy", "PyTorch,CuPy"),
}

CACHES = (
    "FUSILE_CACHE_DIR",
    "CUDA_CACHE_PATH",
    "__GL_SHADER_DISK_CACHE_PATH",
    "MESA_SHADER_CACHE_DIR",
)

# The peers' float sums are less accurate than Fusile's, and each draws another permutation.
TOLERANCE = 1e-3
RANDOM_TOLERANCE = 0.05

# JAX compiles some reductions without end.
COMPILE_SECONDS = 60


@dataclass
class Timing:
    name: str
    ms: float
    checksum: float


def set_up_worker() -> None:
    warnings.simplefilter("ignore")
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    os.environ["TORCH_CPP_LOG_LEVEL"] = "ERROR"


def run_peer(peer: str, name: str, shrinking: int, seconds: float) -> Timing | None:
    lib = LIBRARIES[peer](shrinking)
    job = WORKLOADS[name](lib)
    if job is None:
        return None
    function = lib.compile(job[0])
    arguments = [lib.adopt(made) for made in job[1:]]
    lib.wait(result := function(*arguments))
    checksum = lib.checksum(result)
    times: list[float] = []
    while len(times) < 3 or sum(times) < seconds:
        start = time.perf_counter()
        lib.wait(result := function(*arguments))
        times.append(time.perf_counter() - start)
    del job, function, arguments, result
    lib.release()
    return Timing(peer, 1000 * statistics.median(times), checksum)


def run_peers(
    jobs: list[tuple[str, str]], shrinking: int, seconds: float, workers: int, limit: float
) -> dict[tuple[str, str], Timing]:
    """Gives the timing of each pair of a peer and a workload that ends within `limit` seconds."""
    deadline = time.monotonic() + limit
    found = {}
    with multiprocessing.get_context("spawn").Pool(workers, set_up_worker) as pool:
        started = [pool.apply_async(run_peer, (*job, shrinking, seconds)) for job in jobs]
        for job, result in zip(jobs, started, strict=True):
            try:
                if timing := result.get(max(deadline - time.monotonic(), 0)):
                    found[job] = timing
            except Exception as problem:
                print(f"{job[0]} is left out of {job[1]}: {problem!r:.150}", file=sys.stderr)
    return found


def time_peers(
    peers: list[str], names: list[str], shrinking: int, seconds: float
) -> dict[str, list[Timing]]:
    jobs = [(peer, name) for peer in peers for name in names]
    found: dict[str, list[Timing]] = {name: [] for name in names}
    with tempfile.TemporaryDirectory() as cache:
        os.environ["JAX_COMPILATION_CACHE_DIR"] = cache
        os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0"
        # The peers fill their caches of kernels side by side, and are then timed one by one.
        slow = [job for job in jobs if job[0] in COMPILERS]
        workers = min(os.cpu_count() or 1, 14)
        ready = run_peers(slow, shrinking, 0, workers, COMPILE_SECONDS) if slow else {}
        jobs = [job for job in jobs if job not in slow or job in ready]
        for (_, name), timing in run_peers(jobs, shrinking, seconds, 1, 3600).items():
            found[name].append(timing)
    return found


def run_fusile(command: list[str], environment: dict[str, str]) -> list[dict[str, str]]:
    output = subprocess.run(
        command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, encoding="utf-8"
    )
    return list(csv.DictReader(io.StringIO(output.stdout), delimiter="\t"))


def first_call(command: list[str]) -> str:
    with tempfile.TemporaryDirectory() as cache:
        return run_fusile([*command, "-s", "0"], dict.fromkeys(CACHES, cache))[0]["first_ms"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="WORKLOAD", help="by default, all")
    parser.add_argument("-b", "--bench", default="fusile-bench", help="the program to run")
    parser.add_argument("-d", "--devices", default="cuda0", help="such as cuda0,d0, or cpu")
    parser.add_argument("-f", "--first-calls", action="store_true", help="time those too")
    parser.add_argument("-g", "--group", default="everyday", choices=USUAL_PEERS)
    parser.add_argument("-n", "--size", default="2^28", choices=[f"2^{n}" for n in range(14, 29)])
    parser.add_argument("-p", "--peers", help=f"some of {','.join(LIBRARIES)}")
    parser.add_argument("-s", "--seconds", type=float, default=0.1, help="for each timing")
    return parser.parse_args()


def main() -> int:
    given = parse_arguments()
    devices = given.devices.split(",")
    usual_peers = USUAL_PEERS[given.group][devices != ["cpu"]]
    command = [given.bench, "--tsv", "-n", given.size, given.group]
    rows = run_fusile([*command, *given.names, "-d", given.devices, "-s", str(given.seconds)], {})
    ours = {(row["workload"], row["device"]): row for row in rows}
    names = list(dict.fromkeys(row["workload"] for row in rows))
    shrinking = 28 - int(given.size.removeprefix("2^"))
    theirs = time_peers((given.peers or usual_peers).split(","), names, shrinking, given.seconds)
    if given.first_calls:
        with ThreadPoolExecutor(max((os.cpu_count() or 1) // 4, 1)) as pool:
            commands = [[*command, name, "-d", device] for name, device in ours]
            for row, ms in zip(ours.values(), pool.map(first_call, commands), strict=True):
                row["cold"] = ms

    headings = ["`{}` ms", "Ratio", *(["First call"] if given.first_calls else [])]
    columns = [heading.format(device) for device in devices for heading in headings]
    print(f"| Workload | Peer | Peer's ms | {' | '.join(columns)} |")
    print("|---|---|" + "--:|" * (len(columns) + 1))
    ratios: dict[str, list[float]] = {device: [] for device in devices}
    faults = []
    for name in names:
        if not theirs[name]:
            faults.append(f"{name}: no peer ran")
            continue
        best = min(theirs[name], key=lambda timing: timing.ms)
        cells = [f"`{name}`", best.name, f"{best.ms:.3g}"]
        for device in devices:
            row = ours[name, device]
            ratios[device].append(ratio := best.ms / float(row["ms"]))
            cells += [f"{float(row['ms']):.3g}", f"**{ratio:.2f}**" if ratio < 0.95 else f"{ratio:.2f}"]
            cells += [row["cold"]] if given.first_calls else []
            tolerance = RANDOM_TOLERANCE if name == "permutation" else TOLERANCE
            faults += [
                f"{name}: the checksum is {row['checksum']} on {device}, and {peer.checksum} in {peer.name}"
                for peer in theirs[name]
                if not abs(float(row["checksum"]) - peer.checksum) <= tolerance * peer.checksum
            ]
        print(f"| {' | '.join(cells)} |")
    for device, found in ratios.items():
        print(f"\n`{device}`: the geometric mean is {statistics.geometric_mean(found):.2f}.")
    print(*faults, sep="\n", file=sys.stderr)
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
