"""Compares tuned ResNet-18 with its baseline kernels, ONNX Runtime and CLBlast on the same cores.

ONNX Runtime gets its best count of threads. CLBlast's Convgemm runs each convolution, without bias,
residual or activation, on the same OpenCL device, with the best for that layer of its shipped
parameters and its tuner's leaders. Our sum is of the same layers within the running network.
"""

import os
import sys
import tempfile
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from clblast import Clblast, ClblastError, Convolution
from networks_common import (
    EXPORT_MODEL,
    Cltune,
    Floats,
    latency_ms,
    make_parser,
    random_images,
    write_json,
)
from peers import Target, output_of, print_table, print_targets

RUNS = 30
LEADERS = 3


def time_onnx_runtime(model: Path, images: Floats) -> tuple[float, Floats]:
    cores = len(os.sched_getaffinity(0))
    times = []
    for threads in {cores, max(1, cores // 2)}:
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = threads
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_ALL
        session = onnxruntime.InferenceSession(model, settings, ["CPUExecutionProvider"])
        run = partial(session.run, None, {session.get_inputs()[0].name: images})
        times.append(latency_ms(run, RUNS))
    return min(times), run()[0]


def convolution_of(case: dict[str, Any]) -> Convolution:
    def side(name: str, default: int) -> int:
        [value] = set(str(case.get(name, default)).split("x"))
        return int(value)

    sides = side("size", 1), side("filter", 1), side("stride", 1), side("padding", 0)
    return Convolution(case["channels"], case["filters"], *sides)


def time_convgemm(library: Clblast, layer: Convolution) -> float:
    shapes = [
        (layer.channels, layer.side, layer.side),
        (layer.filters, layer.channels, layer.taps, layer.taps),
        (layer.filters, layer.output_side, layer.output_side),
    ]
    numbers = np.random.default_rng(0)
    arrays = [numbers.standard_normal(shape, np.float32) for shape in shapes]
    buffers = [library.upload(array) for array in arrays]
    time_ms = library.median_ms(library.convgemm(layer, buffers), runs=3, calls=2)
    padded = np.pad(arrays[0], [(0, 0), (layer.padding,) * 2, (layer.padding,) * 2])
    corner = (arrays[1] * padded[:, : layer.taps, : layer.taps]).sum((1, 2, 3))
    if not np.allclose(library.download(buffers[2], shapes[2])[:, 0, 0], corner, atol=1e-2):
        raise ClblastError("the convolution is wrong")
    return time_ms


def time_clblast(device: str, layers: Counter[Convolution], seconds: float) -> dict[str, float]:
    library = Clblast(device)
    best = {layer: time_convgemm(library, layer) for layer in layers}
    times = {"CLBlast as shipped": sum(best[layer] * count for layer, count in layers.items())}
    if seconds == 0:
        return times
    shape = {"channels": 128, "num_kernels": 128, "height": 30, "width": 30, "batch_num": 1}
    flags = [word for name, value in shape.items() for word in (f"-{name}", str(value))]
    # With a fraction it goes in random order, so a tuner that is stopped has seen all kinds.
    found = library.tune("Xconvgemm", [*flags, "-fraction", "2"], seconds)
    for parameters in found[:LEADERS]:
        try:
            library.override("Xconvgemm", parameters)
            best = {layer: min(best[layer], time_convgemm(library, layer)) for layer in layers}
        except ClblastError as error:
            print(f"warning: with {parameters}, {error}", file=sys.stderr)
    total = sum(best[layer] * count for layer, count in layers.items())
    return times | {f"CLBlast tuned, of {len(found)} configs": total}


def main() -> None:
    parser = make_parser(__doc__, "cpu")
    add = parser.add_argument
    add("--model", type=Path, help="default: ResNet-18, exported with seeded weights")
    add("--budget", default="3m", help="of the sweep; 0 takes what --db has")
    add("--tuner-seconds", type=float, default=180, help="stops CLBlast's tuner; 0 skips it")
    options = parser.parse_args()
    images = random_images(1)
    with tempfile.TemporaryDirectory() as folder:
        cltune = Cltune(options, Path(folder))
        model = options.model or Path(folder) / "resnet18.onnx"
        if not options.model:
            output_of([sys.executable, EXPORT_MODEL, "resnet18", "--seeded", "-o", model])
        if options.budget != "0":
            cltune("sweep", model, "--budget", options.budget)
        tuned = cltune.infer(model, images, f"--runs={RUNS}", "--layers")
        baseline = cltune.infer(model, images, "--runs=5", "--baseline")
        peer_ms, expected = time_onnx_runtime(model, images)
    difference = float(np.abs(tuned.logits - expected).max())
    if not difference <= 1e-3:
        sys.exit(f"error: the logits are {difference:.2g} from ONNX Runtime's")

    device = tuned.report["device"]
    layers = [each for each in tuned.report["layers"] if "Conv" in each["operators"]]
    layers_ms = sum(each["time_ms"] for each in layers)
    counts = Counter(convolution_of(each["case"]) for each in layers)
    clblast_ms = time_clblast(device, counts, options.tuner_seconds)
    whole = {
        "cltune": tuned.latency_ms,
        "cltune's baselines": baseline.latency_ms,
        f"ONNX Runtime {onnxruntime.__version__}": peer_ms,
    }
    convolutions = {"cltune": layers_ms, **clblast_ms}
    targets = [
        Target("Speed-up over the baselines", baseline.latency_ms / tuned.latency_ms, 2),
        Target("Speed-up over CLBlast", min(clblast_ms.values()) / layers_ms, 1),
        Target("Share of ONNX Runtime's speed", peer_ms / tuned.latency_ms, 0.5),
    ]
    print(f"{model.name} at batch 1 on {device}, budget {options.budget}.")
    for title, times in [("Network", whole), (f"Its {len(layers)} convolutions", convolutions)]:
        print_table([{title: name, "ms": f"{ms:.4g}"} for name, ms in times.items()])
    print_targets(targets)
    document = {"network_ms": whole, "convolutions_ms": convolutions, "infer": tuned.report}
    write_json(options.json, document | {"targets": [target.as_json() for target in targets]})


if __name__ == "__main__":
    main()
