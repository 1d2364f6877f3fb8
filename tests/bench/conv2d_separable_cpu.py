"""Compares tuned conv2d-separable with OpenCV's sepFilter2D on the CPU."""

from functools import partial

import cv2
import numpy as np
from conv2d_common import Row, parse_options, report, tune
from conv2d_cpu import Cores, Image, time_filter
from peers import Target


def filter_separable(row: Image, column: Image, image: Image, output: Image) -> None:
    cv2.sepFilter2D(image, -1, row, column, dst=output, borderType=cv2.BORDER_CONSTANT)


def time_opencv(cores: Cores, side: int, size: int) -> dict[str, float]:
    """With symmetric weights, as a blur has, for which OpenCV has faster code."""
    random = np.random.default_rng(size)
    image = random.random((side, side), np.float32)
    halves = random.uniform(0, 1 / size, (2, size)).astype(np.float32)
    row, column = halves + halves[:, ::-1]
    return time_filter(cores, image, partial(filter_separable, row, column), np.outer(column, row))


def main() -> None:
    options = parse_options(__doc__, side=2048, problem="conv2d-separable")
    cores = Cores()
    rows, targets = [], []
    for size in options.filters:
        tuned = {} if options.peers_only else {"fp32": tune(options, "cpu", size, "fp32")}
        peers_ms = time_opencv(cores, options.side, size)
        rows.append(Row(size, peers_ms, tuned))
        if tuned:
            ratio = min(peers_ms.values()) / tuned["fp32"].time_ms
            targets.append(Target(f"{size}x{size}: speed-up over OpenCV", ratio, 1))
    report(options, f"OpenCV {cv2.__version__} on {cores.count} cores", rows, targets)


if __name__ == "__main__":
    main()
