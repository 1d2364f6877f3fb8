"""depthwise and pooling against NumPy, on seeded random geometries."""

import random
from dataclasses import dataclass

import numpy as np
import pytest
from kernel_fixtures import TYPES, awkward_values, on_one_runtime

TILES = {"ITEM_X": [1, 2, 3, 4], "ITEM_Y": [1, 2]}
# For each runtime: the precision, the channels, and the parameters.
RUNS = {
    "pocl": [("fp32", 13, {"GROUP": 1, "VECTOR_WIDTH": 8})],
    "intel": [
        ("fp16", 19, {"GROUP": 1, "VECTOR_WIDTH": 8}),
        ("fp32", 12, {"GROUP": 64, "VECTOR_WIDTH": 4}),
        ("fp32", 1, {"GROUP": 1}),
    ],
    "oclgrind": [("fp16", 8, {"GROUP": 64, "VECTOR_WIDTH": 8}), ("fp32", 3, {"GROUP": 1})],
    "gpu": [
        ("fp16", 24, {"VECTOR_WIDTH": 8}),
        ("fp16", 6, {"VECTOR_WIDTH": 2}),
        ("fp32", 12, {"VECTOR_WIDTH": 4}),
        ("fp16", 13, {}),
    ],
}


@dataclass
class Side:
    """A window's geometry along one side of an image."""

    length: int
    taps: int
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    @staticmethod
    def draw(numbers):
        taps, dilation = numbers.choice([1, 2, 3, 3, 5]), numbers.choice([1, 1, 2])
        length = (taps - 1) * dilation + numbers.randint(4, 11)
        padding = numbers.randrange(taps), numbers.randrange(taps)
        return Side(length, taps, numbers.randint(1, 3), dilation, *padding)

    def places(self, ceil):
        """The pixel under each tap of each window."""
        room = self.before + self.length + self.after - (self.taps - 1) * self.dilation - 1
        starts = np.arange(0, room + (self.stride if ceil else 1), self.stride) - self.before
        if ceil and starts[-1] >= self.length:
            starts = starts[:-1]
        return starts[:, None] + self.dilation * np.arange(self.taps)


def geometry(x, y):
    return {
        "filter": f"{x.taps}x{y.taps}",
        "stride": f"{x.stride}x{y.stride}",
        "dilation": f"{x.dilation}x{y.dilation}",
        "padding": f"{x.before}x{y.before}x{x.after}x{y.after}",
    }


def windows(images, x, y, fill, ceil=False):
    """[image][y][x][channel][tap y][tap x]"""
    margin = 16
    sides = [(0, 0), (margin, margin), (margin, margin), (0, 0)]
    padded = np.pad(images.astype(float), sides, constant_values=fill)
    rows, columns = y.places(ceil)[:, None, :, None], x.places(ceil)[None, :, None, :]
    return np.moveaxis(padded[:, rows + margin, columns + margin], -1, 3)


def pooled(images, op, x, y, ceil):
    if op == "max":
        return windows(images, x, y, -np.inf, ceil).max((-2, -1))
    if op == "average":
        counts = windows(np.ones_like(images), x, y, 0, ceil).sum((-2, -1))
    else:
        down, across = ((side.places(ceil) < side.length + side.after).sum(1) for side in (y, x))
        counts = np.outer(down, across)[:, :, None]
    return windows(images, x, y, 0, ceil).sum((-2, -1)) / counts


def check_pooling(runtime, seed, op, x, y, ceil, precision, channels, choices, **settings):
    images = awkward_values(seed, (2, y.length, x.length, channels), precision, op == "max")
    settings |= {"op": op, "ceil": str(ceil).lower(), **geometry(x, y)}
    output = runtime.run_random(seed, choices, "pooling", images, **settings)
    relative = 0 if op == "max" else {"fp16": 1e-3, "fp32": 1e-6}[precision]
    expected = pooled(images, op, x, y, ceil)
    np.testing.assert_allclose(output, expected, relative, err_msg=f"{settings} {runtime.config}")


def check_depthwise(runtime, seed, x, y, precision, channels, **settings):
    """Small whole numbers, so that every sum is exact."""
    numbers = np.random.default_rng(seed)

    def draw(shape, kind=precision):
        return numbers.integers(-3, 4, shape).astype(TYPES[kind])

    images, weights = draw((2, y.length, x.length, channels)), draw((channels, y.taps, x.taps))
    inputs = [images, weights, draw(channels, "fp32")]
    expected = (windows(images, x, y, 0) * weights).sum((-2, -1)) + inputs[2]
    if seed % 2:
        inputs.append(draw(expected.shape))
        expected += inputs[3]
    activation, bounds = [("none", (None, 1e9)), ("relu", (0, None)), ("relu6", (0, 6))][seed % 3]
    settings |= {"activation": activation, "residual": ["false", "true"][seed % 2]}
    output = runtime.run_random(seed, TILES, "depthwise", *inputs, **settings, **geometry(x, y))
    np.testing.assert_array_equal(output, expected.clip(*bounds), f"{x} {y} {runtime.config}")


def seeded_runs(runtime):
    for index, run in enumerate(RUNS[runtime.name]):
        seed = 4 * list(RUNS).index(runtime.name) + index
        numbers = random.Random(seed)
        yield seed, Side.draw(numbers), Side.draw(numbers), *run


def test_depthwise(runtime):
    for seed, x, y, precision, channels, config in seeded_runs(runtime):
        check_depthwise(runtime, seed, x, y, precision, channels, **config)


def test_pooling(runtime):
    for seed, x, y, precision, channels, config in seeded_runs(runtime):
        op = ["max", "average", "average_with_padding"][seed % 3]
        check_pooling(runtime, seed, op, x, y, seed % 2 == 0, precision, channels, TILES, **config)


@on_one_runtime
def test_a_filter_too_large_to_unroll(runtime):
    check_depthwise(runtime, 1, Side(14, 9, before=4, after=4), Side(11, 7, 2, 1, 3), "fp32", 8)


@on_one_runtime
@pytest.mark.parametrize("op", ["max", "average_with_padding"])
def test_rounding_up_adds_no_window_past_the_image(runtime, op):
    gains, does_not = Side(6, 3, 2, before=1, after=1), Side(5, 2, 2, before=1, after=1)
    assert (len(gains.places(True)), len(does_not.places(True))) == (4, 3)
    check_pooling(runtime, 0, op, gains, does_not, True, "fp16", 4, {})


def test_global_pooling_by_teams(runtime):
    op, precision = ("max", "fp16") if runtime.name == "intel" else ("average", "fp32")
    check_pooling(runtime, 2, op, Side(7, 7), Side(5, 5), False, precision, 12, {}, TEAM=16)


@on_one_runtime
@pytest.mark.parametrize(
    ("problem", "setting"), [("depthwise", "residual=true"), ("pooling", "op=average")]
)
def test_a_sweep_agrees_with_the_reference(runtime, problem, setting):
    settings = [setting, "padding=1x0x2x1", "stride=2x1", "channels=12", "batch=2"]
    runtime.sweep(problem, "--size=9x6", "--budget=3", *(f"--set={each}" for each in settings))
