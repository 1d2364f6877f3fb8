"""Candidates a second, against Kernel Tuner, on one kernel and space with cold compiler caches.

Needs `pip install kernel_tuner pyopencl`. Both tuners try every config of examples/transpose.cl,
check its output and time it. Each run is a whole process, from its start to its answer.
"""

import argparse
import importlib
import importlib.metadata
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

REPOSITORY = Path(__file__).resolve().parents[2]
SIDE = 2048
PARAMETERS = {"TILE": [8, 16, 32, 64], "ROWS": [1, 2, 4, 8, 16]}
CONSTRAINTS = ["ROWS <= TILE", "TILE * ROWS <= 1024"]


def parameters(paddings: int) -> dict[str, list[int]]:
    return PARAMETERS | {"PADDING": list(range(paddings))}


def run_peer(kind: str, paddings: int) -> None:
    """Tunes with Kernel Tuner in this process, and prints how many configs worked."""
    numpy = importlib.import_module("numpy")
    opencl = importlib.import_module("pyopencl")
    tuner = importlib.import_module("kernel_tuner")
    wanted = opencl.device_type.GPU if kind == "gpu" else opencl.device_type.CPU
    platform = next(
        index
        for index, platform in enumerate(opencl.get_platforms())
        if platform.get_devices()[0].type & wanted
    )
    matrix = numpy.random.default_rng(0).random((SIDE, SIDE), dtype=numpy.float32)
    results, _ = tuner.tune_kernel(
        "transpose",
        (REPOSITORY / "examples/transpose.cl").read_text().replace("kernel ", "__kernel "),
        (SIDE, SIDE),
        [matrix, numpy.zeros_like(matrix), numpy.int32(SIDE), numpy.int32(SIDE)],
        parameters(paddings),
        restrictions=CONSTRAINTS,
        block_size_names=["TILE", "ROWS"],
        grid_div_y=["TILE"],
        answer=[None, matrix.T.copy(), None, None],
        lang="OpenCL",
        platform=platform,
        quiet=True,
    )
    print(sum(isinstance(result.get("time"), float) for result in results))


def timed(command: list[str], folder: Path) -> tuple[str, float]:
    cold = {
        "POCL_CACHE_DIR": str(folder / "pocl"),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "CUDA_CACHE_DISABLE": "1",
    }
    start = time.perf_counter()
    done = subprocess.run(command, env=os.environ | cold, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stdout + done.stderr)
    return done.stdout, time.perf_counter() - start


def our_run(options: argparse.Namespace, folder: Path) -> tuple[int, float]:
    example = (REPOSITORY / "examples/transpose.json").read_text().splitlines()
    problem: dict[str, Any] = json.loads("".join(line for line in example if "//" not in line))
    problem |= {
        "source": str(REPOSITORY / "examples/transpose.cl"),
        "parameters": parameters(options.paddings),
        "constraints": CONSTRAINTS,
    }
    (folder / "transpose.json").write_text(json.dumps(problem))
    command = [options.cltune, "sweep", str(folder / "transpose.json"), "--json"]
    command += ["--device", options.device, "--size", str(SIDE), "--db", str(folder / "new.db")]
    # An audit also runs what pruning would spare.
    output, seconds = timed([*command, "--strategy", "exhaustive", "--audit"], folder)
    result = json.loads(output)["results"][0]
    return result["counts"]["ok"] + result["audit"]["configs"], seconds


def peer_run(options: argparse.Namespace, folder: Path) -> tuple[int, float]:
    command = [sys.executable, __file__, options.device, "--paddings", str(options.paddings)]
    output, seconds = timed([*command, "--as-peer"], folder)
    return int(output.split()[-1]), seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "gpu"])
    parser.add_argument("--cltune", default=str(REPOSITORY / "build/cltune"))
    parser.add_argument("--paddings", type=int, default=6, help="19 configs for each")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--as-peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.as_peer:
        run_peer(options.device, options.paddings)
        return
    peer = "Kernel Tuner " + importlib.metadata.version("kernel_tuner")
    rates: dict[str, list[float]] = {"cltune": [], peer: []}
    for _ in range(options.rounds):
        for name, run in [("cltune", our_run), (peer, peer_run)]:
            with tempfile.TemporaryDirectory() as folder:
                count, seconds = run(options, Path(folder))
            rates[name].append(count / seconds)
            print(f"{name}: {count} in {seconds:.1f} s, {count / seconds:.2f} a second", flush=True)
    ratio = statistics.median(rates["cltune"]) / max(rates[peer])
    print(f"cltune's median over the peer's best: {ratio:.2f}")


if __name__ == "__main__":
    main()
