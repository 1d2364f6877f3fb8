"""Compares tuned gemm in fp32 with cuBLAS without TF32, and with CLBlast after its own tuning.

CLBlast is shown at its best: the fastest of its shipped parameters and its tuner's leaders, on
whichever transposes suit it, with warm caches. A whole run of its tuner builds over 1,000 programs.
"""

import argparse
import json
import sys
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from clblast import Clblast, ClblastError, Parameters
from peers import REPOSITORY, Target, fastest, print_table, print_targets, sweep

LEADERS = 4


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    add("--device", default="gpu")
    add("--size", type=int, default=4096, help="of every side")
    add("--budget", default="30s", help="of the sweep")
    add("--db", type=Path, help="default: an empty one")
    add("--peers", nargs="*", choices=["cublas", "clblast"], default=["cublas", "clblast"])
    add("--tuner-seconds", type=float, default=3600, help="stops CLBlast's tuner; 0 skips it")
    add("--tuner-fraction", help="makes it try one config in so many, in each of its four stages")
    add("--tuner-size", default="2048", help="the side that it tunes at")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    return parser.parse_args()


def time_cublas(side: int) -> float:
    import torch
    from torch_timing import median_ms

    if not torch.cuda.is_available():
        sys.exit("error: PyTorch finds no NVIDIA GPU")
    torch.backends.cuda.matmul.allow_tf32 = False
    left, right, output = 2 * torch.rand(3, side, side, device="cuda") - 1
    return median_ms(partial(torch.mm, left, right, out=output))


def clblast_timer(library: Clblast, side: int) -> Callable[[], float]:
    matrices = np.random.default_rng(0).uniform(-1, 1, (3, side, side)).astype(np.float32)
    buffers = [library.upload(matrix) for matrix in matrices]

    def time_one(transposes: tuple[bool, ...]) -> float:
        time_ms = library.median_ms(library.gemm(side, buffers, transposes))
        left, right = (
            each.T if flip else each for each, flip in zip(matrices, transposes, strict=False)
        )
        output = library.download(buffers[2], (side, side))
        if not np.allclose(output[-8:], left[-8:] @ right, atol=1e-2):
            raise ClblastError("the product is wrong")
        return time_ms

    return lambda: min(map(time_one, product([False, True], repeat=2)))


def time_clblast(options: argparse.Namespace, device: str) -> tuple[dict[str, float], Parameters]:
    """Its times, and the parameters of the tuned one."""
    library = Clblast(device)
    timer = clblast_timer(library, options.size)
    times = {"CLBlast as shipped": timer()}
    if options.tuner_seconds == 0:
        return times, {}
    flags = [word for side in "mnk" for word in (f"-{side}", options.tuner_size)]
    flags += ["-fraction", options.tuner_fraction] if options.tuner_fraction else []
    found = library.tune("Xgemm", flags, options.tuner_seconds)
    leaders = []
    for parameters in found[:LEADERS]:
        try:
            library.override("Xgemm", parameters)
            leaders.append((timer(), parameters))
        except ClblastError as error:
            print(f"warning: with {parameters}, {error}", file=sys.stderr)
    if not leaders:
        sys.exit("error: CLBlast fails with its tuner's parameters")
    time_ms, parameters = min(leaders, key=lambda each: each[0])
    return times | {f"CLBlast tuned, of {len(found)} configs": time_ms}, parameters


def main() -> None:
    options = parse_options()
    flags = {"--device": options.device, "--size": str(options.size), "--budget": options.budget}
    tuned = fastest(sweep(options.cltune, "gemm", flags, options.db))
    times = {"cltune": tuned.time_ms}
    targets = []
    parameters: Parameters = {}
    if "cublas" in options.peers:
        times["cuBLAS"] = time_cublas(options.size)
        targets.append(Target("Share of cuBLAS's speed", times["cuBLAS"] / tuned.time_ms, 0.85))
    print(f"so far, in ms: {times}", file=sys.stderr)
    if "clblast" in options.peers:
        clblast_times, parameters = time_clblast(options, tuned.device)
        times |= clblast_times
        speed_up = min(clblast_times.values()) / tuned.time_ms
        targets.append(Target("Speed-up over CLBlast", speed_up, 1))

    print(f"gemm in fp32 at {options.size}^3 on {tuned.device}, budget {options.budget}.")
    print_table(
        [
            {"Library": name, "ms": f"{ms:.4g}", "TFLOP/s": f"{2e-9 * options.size**3 / ms:.3g}"}
            for name, ms in times.items()
        ]
    )
    print_targets(targets)
    print(f"\ncltune: {tuned.config}\nCLBlast: {parameters}")
    if options.json:
        document = {
            "device": tuned.device,
            "size": options.size,
            "times_ms": times,
            "config": tuned.config,
            "clblast_parameters": parameters,
            "targets": [target.as_json() for target in targets],
        }
        options.json.write_text(json.dumps(document, indent=2) + "\n")


if __name__ == "__main__":
    main()
