"""conv2d-batch against the defining sum, worked out by NumPy in extended precision."""

import random
import shutil

import numpy as np
import pytest
from kernel_fixtures import on_one_runtime

PROBLEM = "conv2d-batch"
CHOICES = {
    "direct": {"ROWS": [1, 4, 8], "STAGING": ["registers", "local"]},
    "fft": {
        "COLUMN_PASSES": [1, 2],
        "ROW_PASSES": [1, 2],
        "STAGING": ["registers", "local"],
        "SPECTRA": ["registers", "local"],
    },
}

# Type, image and filter as (height, width), mode, and filters. The FFT meets every radix, a padded
# prime, a filter that is larger than its image, and real images in pairs and alone.
CASES = [
    (np.complex64, (8, 12), (8, 12), "circular", "one"),
    (np.float32, (17, 7), (4, 3), "circular", "one"),
    (np.complex128, (5, 6), (6, 2), "linear", "each"),
    (np.float64, (11, 4), (2, 9), "circular", "each"),
    (np.float32, (4, 5), (1, 9), "linear", "one"),
    (np.complex64, (13, 19), (1, 1), "circular", "each"),
]
# The CPU runtimes share the cases, to save builds.
SHARES = {"pocl": [1], "intel": [0, 2, 5], "oclgrind": [3, 4], "gpu": range(len(CASES))}


def convolve(images, weights, mode):
    wide = np.clongdouble if np.iscomplexobj(images) else np.longdouble
    images, weights = images.astype(wide), weights.astype(wide)
    rows, columns = weights.shape[-2:]
    if mode == "linear":
        images = np.pad(images, [(0, 0), (0, rows - 1), (0, columns - 1)])
    total = np.zeros_like(images)
    for j, i in np.ndindex(rows, columns):
        total += weights[..., j, i, None, None] * np.roll(images, (j, i), (1, 2))
    return total


def noise(seed, shape, kind):
    parts = np.random.default_rng(seed).standard_normal((2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(kind).kind == "c" else parts[0]).astype(kind)


def error_in_epsilons(output, expected):
    """The worst image's root-mean-square error, relative to that image."""
    errors = np.linalg.norm(output - expected, axis=(1, 2)) / np.linalg.norm(expected, axis=(1, 2))
    return errors.max() / np.finfo(output.dtype).eps


def group_shape(runtime, variant, seed):
    """Vectors in one work-item, as CPUs like, or many work-items, as GPUs do."""
    draw = random.Random(seed)
    if runtime.name == "gpu":
        width = draw.choice([1, 2]) if variant == "direct" else 1
        return {"GROUP_SIZE": draw.choice([32, 64, 128]), "VECTOR_WIDTH": width}
    if runtime.name == "pocl" or (runtime.name == "intel" and seed % 2 == 0):
        return {"GROUP_SIZE": 1, "VECTOR_WIDTH": draw.choice([2, 4, 8])}
    return {"GROUP_SIZE": 32, "VECTOR_WIDTH": 1}


@pytest.mark.parametrize("variant", CHOICES)
@pytest.mark.halved
def test_it_is_the_defining_sum(runtime, variant):
    for seed in SHARES[runtime.name]:
        kind, size, filter_size, mode, filters = CASES[seed]
        batch = 5 if runtime.name == "oclgrind" else 37
        images = noise(seed, (batch, *size), kind)
        weights = noise(seed + 100, (batch,) * (filters == "each") + filter_size, kind)
        settings = {"mode": mode, "VARIANT": variant} | group_shape(runtime, variant, seed)
        output = runtime.run_random(seed, CHOICES[variant], PROBLEM, images, weights, **settings)
        expected = convolve(images, weights, mode)
        assert (output.dtype, output.shape) == (kind, expected.shape)
        assert runtime.config["VARIANT"] == variant
        assert error_in_epsilons(output, expected) < 4, runtime.config


@on_one_runtime
@pytest.mark.parametrize(("kind", "size"), [(np.complex64, (128, 24)), (np.complex128, (30, 60))])
def test_a_filter_as_large_as_the_image_keeps_the_accuracy_of_an_fft(runtime, kind, size):
    """Both fit the 32 KiB of local memory that every full-profile device reports."""
    images, weights = noise(0, (3, *size), kind), noise(1, size, kind)
    output = runtime.run(PROBLEM, images, weights)
    assert runtime.config["VARIANT"] == "fft"
    spectra = [np.fft.fft2(each.astype(np.clongdouble)) for each in (images, weights)]
    assert error_in_epsilons(output, np.fft.ifft2(spectra[0] * spectra[1])) < 4


@on_one_runtime
def test_a_batch_may_be_empty_or_one_image(runtime):
    weights = noise(0, (2, 3), np.float32)
    for batch in (0, 1):
        images = noise(1, (batch, 4, 4), np.float32)
        output = runtime.run(PROBLEM, images, weights, mode="linear", VARIANT="fft")
        assert output.shape == (batch, 5, 6)
        np.testing.assert_allclose(output, convolve(images, weights, "linear"), atol=1e-5)


@on_one_runtime
def test_direct_keeps_infinity_and_nan_to_the_outputs_that_they_reach(runtime):
    images, weights = noise(0, (3, 9, 10), np.float32), noise(1, (2, 3), np.float32)
    images[0, 8, 9], images[1, 0, 0], images[1, 4, 4] = np.nan, np.inf, -0.0
    output = runtime.run(PROBLEM, images, weights, VARIANT="direct")
    np.testing.assert_allclose(output, convolve(images, weights, "circular"), atol=1e-5)


@on_one_runtime
def test_a_sweep_finds_no_wrong_config(runtime):
    case = ["--size=6x5", "--filter=3x2", "--set=batch=67", "--set=mode=linear"]
    runtime.sweep(PROBLEM, *case, "--budget=3", "--strategy=random", "--seed=1")


def test_a_sweep_fails_an_fft_that_drops_one_tap_of_thousands(intel, repository):
    for folder in ("kernels", "spaces"):
        shutil.copytree(repository / folder, intel.folder / folder)
    source = intel.folder / "kernels" / "conv2d_batch_planes.h"
    head = "INLINE numbers load_filter_point(operand from, uint plane, int x, int y) {"
    assert head in source.read_text()
    drop = "if (x == 63 && y == 63) return (numbers)(0);"
    source.write_text(source.read_text().replace(head, head + drop))
    case = ["--size=64", "--filter=64", "--set=batch=1", "--set=VARIANT=fft", "--budget=1"]
    (result,) = intel.results("sweep", f"spaces/{PROBLEM}.json", *case, code=None)
    assert result["counts"]["wrong"] == result["counts"]["tried"] == 1
