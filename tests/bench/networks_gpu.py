"""Compares tuned networks with PyTorch and cuDNN on an NVIDIA GPU, with seeded weights.

PyTorch runs in benchmark mode, without TF32, replayed as a CUDA graph. Both are timed by the host's
clock, with the input on the device. Errors are the largest from PyTorch's fp32 logits, as a share
of the largest logit.
"""

import argparse
import copy
import multiprocessing
import sys
import tempfile
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from networks_common import Cltune, Floats, exporter, latency_ms, make_parser, write_json
from peers import Target, print_table, print_targets

RUNS = 100
TOLERANCES = {"fp16": 5e-2, "fp32": 1e-3}
EXPORTER = exporter()


@dataclass(frozen=True)
class Case:
    model: str
    batch: int
    precision: str
    goal: float


CASES = {
    "resnet50-1": Case("resnet50", 1, "fp32", 1),
    "resnet50-32": Case("resnet50", 32, "fp32", 1),
    "mobilenet-1": Case("mobilenet_v1", 1, "fp32", 1.5),
    "mobilenet-32": Case("mobilenet_v1", 32, "fp32", 1.5),
    "resnet50-32-fp16": Case("resnet50", 32, "fp16", 0.7),
}


@dataclass(frozen=True)
class Row:
    name: str
    torch_ms: float
    torch_error: float
    cltune_ms: float
    cltune_error: float
    sweep: dict[str, Any] | None
    infer: dict[str, Any]


def make_model(name: str, folder: Path) -> None:
    """With the older exporter, which is far quicker."""
    network = EXPORTER["seeded_network"](name)
    torch.save(network, folder / f"{name}.pt")
    EXPORTER["export"](network, {}, folder / f"{name}.onnx", legacy=True)


def make_models(names: set[str], folder: Path) -> None:
    """Forks, so that torch is imported once. That is only safe before torch's first use."""
    context = multiprocessing.get_context("fork")
    makers = [context.Process(target=make_model, args=(name, folder)) for name in names]
    for maker in makers:
        maker.start()
    if not torch.cuda.is_available():
        print("error: PyTorch finds no NVIDIA GPU", file=sys.stderr)
    for maker in makers:
        maker.join()
    if any(maker.exitcode != 0 for maker in makers) or not torch.cuda.is_available():
        sys.exit(1)


def replayed(network: Any, images: Any) -> tuple[float, Floats]:
    """The latency and the logits."""
    # cuDNN picks its algorithms in the first runs, which capturing wants on a side stream.
    stream = torch.cuda.Stream()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            network(images)
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        logits = network(images)

    def run() -> None:
        graph.replay()
        torch.cuda.synchronize()

    return latency_ms(run, RUNS), logits.float().cpu().numpy()


def run_torch(case: Case, network: Any, images: Any) -> tuple[float, Floats, Floats]:
    """The latency, the logits, and those in fp32."""
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    network, images = network.cuda(), images.cuda()
    with torch.no_grad():
        if case.precision == "fp32":
            time_ms, logits = replayed(network, images)
            return time_ms, logits, logits
        halves = {"dtype": torch.float16, "memory_format": torch.channels_last}
        time_ms, logits = replayed(copy.deepcopy(network).to(**halves), images.to(**halves))
        torch.backends.cudnn.benchmark = False
        return time_ms, logits, network(images).cpu().numpy()


def measure(name: str, options: argparse.Namespace, folder: Path) -> Row:
    case, cltune = CASES[name], Cltune(options, folder)
    model, precision = folder / f"{case.model}.onnx", f"--precision={case.precision}"
    sweep = None
    if options.budget != "0":
        sweep = cltune(
            "sweep", model, precision, f"--batch={case.batch}", "--budget", options.budget
        )
    torch.manual_seed(1)
    images = EXPORTER["calibration_images"](case.batch)
    ours = cltune.infer(model, images.numpy(), precision, f"--runs={RUNS}", "--layers")
    network = torch.load(folder / f"{case.model}.pt", weights_only=False)
    torch_ms, logits, expected = run_torch(case, network, images)
    torch.cuda.empty_cache()

    def error_of(found: Floats) -> float:
        return float(np.abs(found - expected).max() / np.abs(expected).max())

    errors = error_of(logits), error_of(ours.logits)
    return Row(name, torch_ms, errors[0], ours.latency_ms, errors[1], sweep, ours.report)


def cells(row: Row) -> dict[str, str]:
    case = CASES[row.name]
    return {
        "Model": case.model,
        "Batch": str(case.batch),
        "Precision": case.precision,
        "PyTorch (ms)": f"{row.torch_ms:.4g}",
        "cltune (ms)": f"{row.cltune_ms:.4g}",
        "Speed-up": f"{row.torch_ms / row.cltune_ms:.2f}",
        "PyTorch's error": f"{row.torch_error:.2g}",
        "cltune's error": f"{row.cltune_error:.2g}",
    }


def main() -> None:
    parser = make_parser(__doc__, "gpu")
    parser.add_argument("--cases", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--budget", default="4m", help="of each case's sweep; 0 sweeps nothing")
    options = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        make_models({CASES[name].model for name in options.cases}, Path(folder))
        for name in options.cases:
            rows.append(measure(name, options, Path(folder)))
            # After each case, so that a run that is cut short leaves its figures.
            print(cells(rows[-1]), file=sys.stderr)
            write_json(options.json, [asdict(row) for row in rows])

    peer = f"PyTorch {torch.__version__} with cuDNN {torch.backends.cudnn.version()}"
    print(f"On {rows[0].infer['device']}, budget {options.budget}. Peer: {peer}.")
    print_table([cells(row) for row in rows])
    print_targets(
        [Target(row.name, row.torch_ms / row.cltune_ms, CASES[row.name].goal) for row in rows]
    )
    for row in rows:
        if not row.cltune_error <= TOLERANCES[CASES[row.name].precision]:
            sys.exit(f"error: the logits of {row.name} are off by {row.cltune_error:.2g}")


if __name__ == "__main__":
    main()
