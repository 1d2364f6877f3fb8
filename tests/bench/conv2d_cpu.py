"""Compares tuned conv2d with OpenCV's filter2D on the CPU."""

import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from conv2d_common import Row, baseline_targets, parse_options, report, require_same, tune
from numpy.typing import NDArray
from peers import Target

Image = NDArray[np.float32]
# Takes the input and the output.
Filter = Callable[[Image, Image], None]

RUNS = 31
MEAN_FILTERS = [3, 5, 7, 9, 11]


def last_level_cache_bytes() -> int:
    files = Path("/sys/devices/system/cpu/cpu0/cache").glob("index*/size")
    return max((int(file.read_text().strip("K\n")) << 10 for file in files), default=64 << 20)


class Cores:
    """One thread for each core. NumPy and OpenCV release the interpreter's lock."""

    def __init__(self) -> None:
        self.count = len(os.sched_getaffinity(0))
        self._pool = ThreadPoolExecutor(self.count)
        self._scratch = np.ones((2, self.count, last_level_cache_bytes() // self.count), np.uint8)

    def run(self, work: Callable[[int], object]) -> None:
        others = [self._pool.submit(work, core) for core in range(1, self.count)]
        work(0)
        for other in others:
            other.result()

    def evict_caches(self) -> None:
        # Not a plain copy, because memcpy streams large blocks past the cache.
        source, target = self._scratch
        self.run(lambda core: np.invert(source[core], out=target[core]))


def filter_dense(weights: Image, image: Image, output: Image) -> None:
    cv2.filter2D(image, -1, weights, dst=output, borderType=cv2.BORDER_CONSTANT)


class Stripes:
    """A filter on one stripe for each core, with the rows around it that it needs.

    Each stripe keeps its own output, so that the time includes no copy to join them.
    """

    def __init__(self, cores: Cores, image: Image, apply: Filter, halo: int) -> None:
        self._cores = cores
        self._apply = apply
        self._inputs: list[Image] = []
        self._wanted: list[slice] = []
        for core in range(cores.count):
            top, bottom = (len(image) * edge // cores.count for edge in (core, core + 1))
            first = max(top - halo, 0)
            self._inputs.append(image[first : bottom + halo])
            self._wanted.append(slice(top - first, bottom - first))
        self._outputs = [np.full_like(stripe, np.nan) for stripe in self._inputs]

    def run(self) -> None:
        self._cores.run(lambda core: self._apply(self._inputs[core], self._outputs[core]))

    def joined(self) -> Image:
        pairs = zip(self._outputs, self._wanted, strict=True)
        return np.concatenate([output[wanted] for output, wanted in pairs])


def correlate(image: Image, weights: Image) -> NDArray[np.float64]:
    padded = np.pad(image.astype(np.float64), len(weights) // 2)
    total = np.zeros(image.shape)
    for (row, column), weight in np.ndenumerate(weights):
        total += weight * padded[row : row + image.shape[0], column : column + image.shape[1]]
    return total


def median_ms(cores: Cores, work: Callable[[], None]) -> float:
    times_ms = []
    for _ in range(RUNS):
        cores.evict_caches()
        start = time.perf_counter()
        work()
        times_ms.append((time.perf_counter() - start) * 1e3)
    return statistics.median(times_ms)


def time_filter(cores: Cores, image: Image, apply: Filter, weights: Image) -> dict[str, float]:
    """Times `apply`, which must be the correlation with `weights`."""
    size = len(weights)
    output = np.full_like(image, np.nan)
    stripes = Stripes(cores, image, apply, size // 2)
    times_ms = {
        "OpenCV whole": median_ms(cores, partial(apply, image, output)),
        "OpenCV striped": median_ms(cores, stripes.run),
    }
    expected = correlate(image, weights)
    require_same("OpenCV", size, float(np.abs(output - expected).max()))
    require_same("striped OpenCV", size, float(np.abs(stripes.joined() - expected).max()))
    return times_ms


def time_opencv(cores: Cores, side: int, size: int) -> dict[str, float]:
    random = np.random.default_rng(size)
    image = random.random((side, side), np.float32)
    weights = random.uniform(0, 2 / size**2, (size, size)).astype(np.float32)
    return time_filter(cores, image, partial(filter_dense, weights), weights)


def targets_of(rows: list[Row]) -> list[Target]:
    ratios = {row.filter: min(row.peers_ms.values()) / row.tuned["fp32"].time_ms for row in rows}
    targets = [Target(f"{n}x{n}: speed-up over OpenCV", ratio, 1) for n, ratio in ratios.items()]
    if all(size in ratios for size in MEAN_FILTERS):
        mean = statistics.geometric_mean(ratios[size] for size in MEAN_FILTERS)
        targets.append(Target("3x3 to 11x11: geometric mean over OpenCV", mean, 2))
    return targets + [target for row in rows for target in baseline_targets(row)]


def main() -> None:
    options = parse_options(__doc__, side=2048)
    cores = Cores()
    rows = []
    for size in options.filters:
        tuned = {} if options.peers_only else {"fp32": tune(options, "cpu", size, "fp32")}
        rows.append(Row(size, time_opencv(cores, options.side, size), tuned))
    targets = [] if options.peers_only else targets_of(rows)
    report(options, f"OpenCV {cv2.__version__} on {cores.count} cores", rows, targets)


if __name__ == "__main__":
    main()
