"""What the benchmarks of whole networks share: making a model, tuning it and running it."""

import argparse
import json
import runpy
import statistics
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from peers import REPOSITORY, output_of

Floats = NDArray[np.float32]
EXPORT_MODEL = REPOSITORY / "scripts" / "export-model"


@dataclass(frozen=True)
class Inference:
    logits: Floats
    report: dict[str, Any]

    @property
    def latency_ms(self) -> float:
        return float(self.report["latency_ms"])


def make_parser(description: str | None, device: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    add("--device", default=device)
    add("--db", type=Path, help="results to start from and to add to; default: none")
    add("--json", type=Path, metavar="FILE", help="also write the results here")
    return parser


class Cltune:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.program = options.cltune.resolve()
        self.flags = ["--device", options.device, "--db", options.db or folder / "results.db"]

    def __call__(self, *arguments: str | Path) -> dict[str, Any]:
        return dict(json.loads(output_of([self.program, *arguments, *self.flags, "--json"])))

    def infer(self, model: Path, images: Floats | list[Path], *flags: str) -> Inference:
        """Of an array as it is, or of photos."""
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder) / "output.npy"
            if isinstance(images, np.ndarray):
                np.save(Path(folder) / "input.npy", images)
                images = [Path(folder) / "input.npy"]
            inputs = [f"--input={path}" for path in images]
            report = self("infer", model, *inputs, "--output", output, *flags)
            return Inference(np.load(output), report)


def exporter() -> dict[str, Any]:
    """The functions of scripts/export-model. It imports torch."""
    return runpy.run_path(str(EXPORT_MODEL))


def random_images(batch: int) -> Floats:
    return np.random.default_rng(0).standard_normal((batch, 3, 224, 224), np.float32)


def latency_ms(work: Callable[[], object], runs: int) -> float:
    """As `infer` does it: the median by the host's clock, of warm runs that are each waited for."""
    times = []
    for _ in range(3 + runs):
        start = time.perf_counter()
        work()
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[3:])


def write_json(path: Path | None, document: object) -> None:
    if path:
        path.write_text(json.dumps(document, indent=2) + "\n")
