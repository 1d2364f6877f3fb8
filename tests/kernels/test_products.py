"""gemm, pointwise and convolution against NumPy."""

import random

import numpy as np
import pytest
from kernel_fixtures import TYPES

CHOICES = {
    "GROUP_M": [8, 8, 16, 32],
    "GROUP_N": [4, 8],
    "ITEM_M": [1, 2, 4, 6, 7, 8],
    "ITEM_N": [4, 8, 16],
    "STAGES": [1, 2, 3, 4],
    "SPLITS": [1, 1, 3],
}
CEILINGS = {"relu": np.inf, "relu6": 6}


def convolve(image, weights, groups, stride, dilation, padding):
    """Pairs are x then y, as in the problem's case."""
    left, top, right, bottom = padding
    image = np.pad(image, [(0, 0), (top, bottom), (left, right), (0, 0)])
    height, width = weights.shape[2:]
    reach = (height - 1) * dilation[1] + 1, (width - 1) * dilation[0] + 1
    windows = np.lib.stride_tricks.sliding_window_view(image, reach, (1, 2))
    windows = windows[:, :: stride[1], :: stride[0], :, :: dilation[1], :: dilation[0]]
    pairs = zip(np.split(windows, groups, 3), np.split(weights, groups), strict=True)
    return np.concatenate([np.einsum("nyxcji,fcji->nyxf", *pair) for pair in pairs], 3)


def check(runtime, seed, problem, shapes, sums_of, precision, choices=CHOICES, **settings):
    """Small whole numbers keep every variant exact but Winograd's."""
    draw = random.Random(seed)
    numbers = np.random.default_rng(draw.getrandbits(32))
    inputs = [numbers.choice([-1, 1, 2, -2], shape).astype(TYPES[precision]) for shape in shapes]
    expected = sums_of(*(each.astype(np.float64) for each in inputs))
    inputs.append(numbers.integers(-9, 9, expected.shape[-1]).astype(np.float32))
    expected += inputs[-1]
    if draw.random() < 0.5:
        inputs.append(numbers.integers(-9, 9, expected.shape).astype(TYPES[precision]))
        expected += inputs[-1]
    activation = draw.choice(["none", "none", "relu", "relu6"])
    if activation != "none":
        expected = expected.clip(0, CEILINGS[activation])

    output = runtime.run_random(seed, choices, problem, *inputs, activation=activation, **settings)
    assert (output.dtype, output.shape) == (TYPES[precision], expected.shape)
    tolerance = 5e-3 if settings["VARIANT"] == "winograd" else 0
    np.testing.assert_allclose(output, expected, 0, tolerance, err_msg=str(runtime.config))


def variants_on(runtime):
    variants = [("direct", "fp32"), ("implicit_gemm", "fp32")]
    if runtime.name != "pocl":
        variants += [("direct", "fp16"), ("implicit_gemm", "fp16")]
    return variants + [("tensor_core", "fp16")] * (3 if runtime.name == "gpu" else 0)


def spell(sides):
    return "x".join(map(str, sides))


@pytest.mark.parametrize("whole_chunks", [True, False])
@pytest.mark.halved
def test_convolution(runtime, whole_chunks):
    for round_, (variant, precision) in enumerate(variants_on(runtime)):
        seed = f"{runtime.name} {whole_chunks} {round_}"
        draw = random.Random(seed)
        groups = draw.choice([1, 1, 3])
        channels = draw.choice([8, 24] if whole_chunks else [1, 3, 7])
        filters = draw.choice([8, 40] if whole_chunks else [1, 5, 37])
        shapes = [
            (2, draw.randint(7, 9), draw.randint(9, 13), groups * channels),
            (groups * filters, channels, draw.choice([2, 3]), draw.choice([1, 3, 4])),
        ]
        geometry = {
            "stride": (draw.randint(1, 2), draw.randint(1, 3)),
            "dilation": (draw.choice([1, 1, 2]), draw.randint(1, 2)),
            "padding": [draw.randint(0, 2) for _ in range(4)],
        }

        def sums_of(image, weights, groups=groups, geometry=geometry):
            return convolve(image, weights, groups, **geometry)

        case = {name: spell(sides) for name, sides in geometry.items()} | {"groups": groups}
        check(runtime, seed, "convolution", shapes, sums_of, precision, VARIANT=variant, **case)


@pytest.mark.parametrize(("tile", "padding"), [(2, (0, 1, 2, 0)), (4, (1, 1, 1, 1))])
@pytest.mark.halved
def test_winograd(runtime, tile, padding):
    def sums_of(image, weights):
        return convolve(image, weights, 1, (1, 1), (1, 1), padding)

    shapes = [(2, 7, 10, 16), (24, 16, 3, 3)]
    settings = {"VARIANT": "winograd", "WINOGRAD_TILE": tile, "padding": spell(padding)}
    check(runtime, f"{runtime.name} {tile}", "convolution", shapes, sums_of, "fp32", **settings)


def test_gemm_and_pointwise(runtime):
    for round_, (variant, precision) in enumerate(variants_on(runtime)):
        seed = f"{runtime.name} {round_}"
        draw = random.Random(seed)
        m, n, k = draw.choice([1, 67]), draw.choice([1, 33, 72]), draw.choice([19, 101, 200])
        problem, shapes, sums_of = [
            ("gemm", [(m, k), (k, n)], np.matmul),
            ("pointwise", [(1, 1, m, k), (n, k)], lambda a, b: a @ b.T),
            ("gemm", [(m, k), (n, k)], lambda a, b: a @ b.T),
        ][(round_ + len(runtime.name)) % 3]
        check(runtime, seed, problem, shapes, sums_of, precision, VARIANT=variant)


@pytest.mark.parametrize("problem", ["gemm", "pointwise", "convolution"])
def test_sweep(intel, problem):
    flags = ["--size=12", "--set=activation=relu6", "--set=residual=true", "--budget=2"]
    [result] = intel.results("sweep", problem, *flags)
    assert result["counts"]["ok"] == 2


def test_the_last_group_joins_the_splits(runtime):
    if runtime.name == "oclgrind":
        pytest.skip("only runtimes whose work-groups see each other's stores offer it")
    for variant, precision in variants_on(runtime)[1::3]:
        settings = {"VARIANT": variant, "SPLITS": 3, "JOIN": "last", "GROUP_M": 8, "GROUP_N": 8}
        shapes = [(21, 400), (400, 37 if precision == "fp32" else 40)]
        check(runtime, variant, "gemm", shapes, np.matmul, precision, **settings)
