"""Compares a short sweep of a network with a long one, each from an empty database.

The sweeps have different seeds, and neither finds the other's programs in NVIDIA's cache. Their
winners then run in turns.
"""

import argparse
import os
import statistics
import sys
import tempfile
from pathlib import Path

from networks_common import EXPORT_MODEL, Cltune, make_parser, random_images, write_json
from peers import Target, output_of, print_table, print_targets

TURNS = 3


def main() -> None:
    parser = make_parser(__doc__, "gpu")
    parser.add_argument("--model", type=Path, help="default: ResNet-50 with seeded weights")
    parser.add_argument("--batch", type=int, default=32)
    parser.add_argument("--precision", default="fp32")
    parser.add_argument("--budgets", nargs=2, default=["4m", "9m"], metavar=("SHORT", "LONG"))
    options = parser.parse_args()
    if options.db:
        parser.error("--db does not apply: each sweep starts from nothing")
    precision = f"--precision={options.precision}"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model = options.model or folder / "resnet50.onnx"
        if not options.model:
            flags = ["resnet50", "--seeded", "--legacy", "-o", str(model)]
            output_of([sys.executable, EXPORT_MODEL, *flags])
        tuners, sweeps = [], []
        for seed, budget in enumerate(options.budgets):
            os.environ["CUDA_CACHE_PATH"] = str(folder / f"cache{seed}")
            own = argparse.Namespace(**vars(options) | {"db": folder / f"{seed}.db"})
            tuners.append(Cltune(own, folder))
            flags = [f"--batch={options.batch}", f"--budget={budget}", f"--seed={seed}"]
            sweeps.append(tuners[-1]("sweep", model, precision, *flags)["networks"][0])
            write_json(options.json, sweeps)
        images = random_images(options.batch)
        turns = [
            [tuner.infer(model, images, precision).latency_ms for tuner in tuners]
            for _ in range(TURNS)
        ]

    latencies = [statistics.median(times) for times in zip(*turns, strict=True)]
    print(f"{model.name}, batch {options.batch}, {options.precision}, on {sweeps[0]['device']}.")
    print_table(
        [
            {
                "Budget": budget,
                "Trials": str(sweep["progress"][-1]["trials"]),
                "Untuned (ms)": f"{sweep['untuned_latency_ms']:.4g}",
                "Tuned (ms)": f"{latency_ms:.4g}",
            }
            for budget, sweep, latency_ms in zip(options.budgets, sweeps, latencies, strict=True)
        ]
    )
    print_targets([Target("Share of the long sweep's speed", latencies[1] / latencies[0], 0.95)])


if __name__ == "__main__":
    main()
