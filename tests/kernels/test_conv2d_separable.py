"""conv2d-separable against NumPy and OpenCV."""

import random

import cv2
import numpy as np
import pytest
from kernel_fixtures import TYPES, Runtime

PROBLEM = "conv2d-separable"
BORDERS = ["zero", "replicate", "reflect", "valid"]
CHOICES = {
    "BLOCK_X": [1, 16, 32],
    "BLOCK_Y": [1, 4],
    "VECTOR_WIDTH": [1, 4, 4, 8],
    "OUTPUTS_X": [1, 2],
    "OUTPUTS_Y": [1, 2, 4],
    "TILES_X": [1, 8],
    "ROWS": [16, 64],
    "PREFETCH": [0, 1],
    "UNROLL": ["all", "none"],
    "STORES": ["cached", "streaming"],
}


def correlate(image, row, column, border):
    if border != "valid":
        mode = {"zero": "constant", "replicate": "edge", "reflect": "reflect"}[border]
        margins = [(len(taps) // 2, (len(taps) - 1) // 2) for taps in (column, row)]
        image = np.pad(image, margins, mode=mode)
    shape = len(column), len(row)
    windows = np.lib.stride_tricks.sliding_window_view(image.astype(np.float64), shape)
    with np.errstate(invalid="ignore"):
        return (windows * np.outer(column, row)).sum(axis=(2, 3)).astype(image.dtype)


def draw_data(seed, shape, taps, precision):
    """Small integers, whose sums are exact even in half precision, with infinities and a NaN."""
    numbers = np.random.default_rng(seed)
    image = numbers.choice([-1, -0.0, 0, 1], shape).astype(TYPES[precision])
    if image.size > 1000:
        image.flat[numbers.integers(0, image.size, 3)] = np.inf, -np.inf, np.nan
    return image, numbers.choice([-2.0, -1, 1, 2], taps[0]), numbers.choice([-1.0, 1], taps[1])


@pytest.mark.parametrize("variant", ["sliding", "staged"])
@pytest.mark.halved
def test_random_configs(runtime, variant):
    rounds = {"pocl": 1, "intel": 4, "oclgrind": 2, "gpu": 12}[runtime.name]
    for index in range(rounds):
        seed = f"{runtime.name} {variant} {index}"
        draw = random.Random(seed)
        border, precision = (
            BORDERS[(index + 2 * (variant == "staged")) % 4],
            draw.choice(["fp16", "fp32", "fp64"]),
        )
        taps = draw.choice([1, 2, 3, 6, 11]), draw.choice([1, 2, 3, 6, 11])
        shape = draw.choice([17, 37, 65]), draw.choice([67, 72, 136])
        data = draw_data(draw.getrandbits(32), shape, taps, precision)
        output = runtime.run_random(seed, CHOICES, PROBLEM, *data, border=border, VARIANT=variant)
        assert output.dtype == TYPES[precision]
        np.testing.assert_array_equal(output, correlate(*data, border), str(runtime.config))


def test_filter_larger_than_the_image(runtime):
    for seed, shape in enumerate([(1, 1), (3, 5)]):
        data = draw_data(seed, shape, (31, 30), "fp32")
        output = runtime.run(PROBLEM, *data, border="reflect", OUTPUTS_X=1, OUTPUTS_Y=1)
        np.testing.assert_array_equal(output, correlate(*data, "reflect"))


def test_picture_and_text_weights_match_opencv(intel):
    picture = np.random.default_rng(0).integers(0, 256, (45, 83, 3), np.uint8)
    cv2.imwrite(str(intel.folder / "a.png"), picture)
    (intel.folder / "row.txt").write_text("1/16 5/16 7/16 3/16\n")
    (intel.folder / "column.txt").write_text("0.125\n0.5\n0.375\n")
    files = ["--input", "a.png", "--weights", "row.txt", "--input", "column.txt", "-o", "b.png"]
    intel("run", PROBLEM, *files, "--border", "reflect")
    row, column = np.array([1, 5, 7, 3]) / 16, np.array([1, 4, 3]) / 8
    expected = cv2.sepFilter2D(picture.astype(np.float64), -1, row, column)
    assert np.abs(cv2.imread(str(intel.folder / "b.png")) - expected).max() <= 0.5


def test_sweep_has_no_failed_trial(intel, repository):
    flags = ["--filter", "5x4", "--size", "70x40", "--strategy", "random", "--budget", "5"]
    [result] = Runtime("intel", intel, repository).sweep(PROBLEM, *flags)
    assert result["verified_by"] == "reference"


def test_one_list_or_one_matrix_serves_both_directions(intel):
    image = np.random.default_rng(1).integers(0, 9, (9, 12)).astype(np.float32)
    np.save(intel.folder / "in.npy", image)
    (intel.folder / "list.txt").write_text("1 2 5")
    (intel.folder / "matrix.txt").write_text("0 0 0\n1 2 -5\n-2 -4 10\n3 6 -15")
    command = ["run", "conv2d-separable", "--input=in.npy", "--border=valid", "-o", "out.npy"]
    for file, column, row in [
        ("list", [1, 2, 5], [1, 2, 5]),
        ("matrix", [0, 1, -2, 3], [1, 2, -5]),
    ]:
        intel(*command, f"--weights={file}.txt")
        windows = np.lib.stride_tricks.sliding_window_view(image, (len(column), len(row)))
        expected = np.einsum("yxji,j,i->yx", windows, column, row)
        np.testing.assert_allclose(np.load(intel.folder / "out.npy"), expected, atol=1e-4)

    (intel.folder / "cross.txt").write_text("0 1 0\n1 4 1\n0 1 0")
    error = intel.error(*command, "--weights=cross.txt")
    assert "cross.txt is not separable: row 1 is not a multiple of row 2" in error
