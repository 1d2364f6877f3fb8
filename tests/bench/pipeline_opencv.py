"""Compares the tuned pipeline's pixels and speed with OpenCV's, on real photographs."""

import argparse
import json
import os
import sys
import tempfile
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from conv2d_cpu import Cores, median_ms
from peers import REPOSITORY, Target, Tuned, fastest, output_of, print_table, print_targets, sweep
from pipeline_recipes import OWN_WARP, Chain, Matrices, Picture, matrices_for

WIDTH, HEIGHT = 1920, 1080
PHOTOS = ["astronaut.png", "coffee.png", "chelsea.png", "rocket.jpg"]
ALONE = ["blur3", "blur5", "blur7", "sharpen", "sobel", "median3", "median5", "colour", OWN_WARP]
CHAINS = ["blur+sharpen+sobel", f"median+adjust+{OWN_WARP}+sharpen"]


@dataclass(frozen=True)
class Row:
    stages: str
    tuned: Tuned
    peers_ms: dict[str, float]
    # The largest difference in levels, and how many samples differ, with and without Intel's IPP.
    errors: dict[str, tuple[int, int]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cltune", type=Path, default=REPOSITORY / "build" / "cltune")
    parser.add_argument("--problem", default="pipeline", help="its name or its file")
    parser.add_argument("--device", default="cpu", help="only a CPU has speed targets")
    parser.add_argument("--budget", default="3", help="trials, or time, for each sweep")
    parser.add_argument("--stages", default=",".join(ALONE + CHAINS), help="chains, with commas")
    parser.add_argument("--photos", type=Path, help="scikit-image's data folder, if not installed")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the results here")
    options = parser.parse_args()
    if not options.cltune.is_file():
        parser.error(f"{options.cltune} does not exist; build it, or name it with --cltune")
    return options


def photographs(folder: Path | None) -> Picture:
    """One frame of several photographs side by side, at their own resolution."""
    if folder is None:
        import skimage

        folder = Path(skimage.__file__).parent / "data"
    panels = []
    for name in PHOTOS:
        photo = cv2.imread(str(folder / name))
        if photo is None:
            sys.exit(f"error: cannot read {folder / name}")
        repeated = np.tile(cv2.cvtColor(photo, cv2.COLOR_BGR2RGBA), (4, 2, 1))
        panels.append(repeated[:HEIGHT, : WIDTH // len(PHOTOS)])
    return np.ascontiguousarray(np.hstack(panels), np.uint8)


def striped_ms(cores: Cores, stages: str, matrices: Matrices, frame: Picture) -> float:
    """One stripe for each core, which OpenCV's serial filters need. Halos are given for free."""
    stripes = np.array_split(frame, cores.count)
    chains = [Chain(stages, matrices, stripe.shape) for stripe in stripes]
    cv2.setNumThreads(1)
    time_ms = median_ms(cores, partial(cores.run, lambda core: chains[core](stripes[core])))
    cv2.setNumThreads(cores.count)
    return time_ms


def measure(options: argparse.Namespace, cores: Cores, stages: str, folder: Path) -> Row:
    frame = np.load(folder / "frame.npy")
    matrices = matrices_for(stages, WIDTH, HEIGHT)
    inputs = [str(folder / "frame.npy")]
    for name, matrix in matrices.items():
        np.save(folder / f"{name}.npy", matrix)
        inputs.append(f"{name}={folder / name}.npy")
    case = {"--device": options.device, "--set": f"stages={stages}"}
    flags = case | {"--input": inputs, "--budget": options.budget}
    database = folder / "results.db"
    tuned = fastest(sweep(options.cltune, options.problem, flags, database))
    words = [f"{flag}={value}" for flag, value in case.items()] + [f"--input={i}" for i in inputs]
    output = folder / "ours.npy"
    output_of([options.cltune, "run", options.problem, *words, "--db", database, "-o", output])
    ours = np.load(output).astype(int)

    chain = Chain(stages, matrices, frame.shape)

    def run_chain() -> None:
        chain(frame)

    peers_ms, errors = {}, {}
    for name, uses_ipp in (("OpenCV", False), ("OpenCV with IPP", True)):
        cv2.ipp.setUseIPP(uses_ipp)
        difference = np.abs(ours - chain(frame))
        errors[name] = (int(difference.max()), int(np.count_nonzero(difference)))
        peers_ms[name] = median_ms(cores, run_chain)
    # A warp reads across stripes, and is parallel by itself.
    if "warp" not in stages:
        peers_ms["OpenCV striped"] = striped_ms(cores, stages, matrices, frame)
    return Row(stages, tuned, peers_ms, errors)


def cells_of(row: Row) -> dict[str, str]:
    times_ms = {"cltune": row.tuned.time_ms} | row.peers_ms
    return (
        {"Stages": row.stages}
        | {f"{name} (ms)": f"{ms:.3g}" for name, ms in times_ms.items()}
        | {f"Levels off {name}": f"{most} in {n}" for name, (most, n) in row.errors.items()}
    )


def main() -> None:
    options = parse_options()
    cores = Cores()
    # The probes of a device's peak rates only prune, and would take much of the time.
    os.environ.setdefault("CLTUNE_RATES", "100000,1000000")
    with tempfile.TemporaryDirectory() as folder:
        np.save(Path(folder) / "frame.npy", photographs(options.photos))
        rows = [measure(options, cores, each, Path(folder)) for each in options.stages.split(",")]
    targets = [
        Target(f"{row.stages}: speed-up", min(row.peers_ms.values()) / row.tuned.time_ms, 1)
        for row in rows
        if options.device == "cpu"
    ]
    print(f"pipeline, {WIDTH}x{HEIGHT}, cold caches, on {rows[0].tuned.device}.")
    print(f"Peer: OpenCV {cv2.__version__} on {cores.count} cores.")
    print_table([cells_of(row) for row in rows])
    print_targets(targets)
    if options.json:
        document = {"rows": list(map(asdict, rows)), "targets": [t.as_json() for t in targets]}
        options.json.write_text(json.dumps(document, indent=2) + "\n")
    if wrong := [row.stages for row in rows if row.errors["OpenCV"][0] > 1]:
        sys.exit(f"error: more than one level from OpenCV: {', '.join(wrong)}")


if __name__ == "__main__":
    main()
