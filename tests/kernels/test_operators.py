"""softmax, layernorm and topk against NumPy."""

import numpy as np
import pytest
from kernel_fixtures import TYPES, awkward_values, on_one_runtime

RELATIVE = {"fp16": 1e-3, "fp32": 1e-5, "fp64": 1e-13}
CHOICES = {"ROWS_PER_GROUP": [1, 4], "PER_ITEM": [4, 8, 16]}

# What is run on each runtime: the precision, the parameters, and the rows' lengths.
REAL_RUNS = {
    "pocl": [
        ("fp32", {"VARIANT": "streaming", "TEAM": 1, "VECTOR_WIDTH": 8}, [1, 33, 1021]),
        ("fp16", {"VARIANT": "registers", "TEAM": 16, "VECTOR_WIDTH": 4}, [60]),
    ],
    "intel": [
        ("fp64", {"VARIANT": "streaming", "TEAM": 16, "VECTOR_WIDTH": 4}, [257]),
        ("fp32", {"VARIANT": "registers", "TEAM": 64, "VECTOR_WIDTH": 1}, [251]),
    ],
    "oclgrind": [
        ("fp16", {"VARIANT": "streaming", "TEAM": 4, "VECTOR_WIDTH": 2}, [66]),
        ("fp32", {"VARIANT": "registers", "TEAM": 4, "VECTOR_WIDTH": 4}, [12]),
    ],
    "gpu": [
        ("fp16", {"VARIANT": "streaming", "TEAM": 128, "VECTOR_WIDTH": 8}, [2056]),
        ("fp64", {"VARIANT": "streaming", "TEAM": 64}, [1021]),
        ("fp32", {"VARIANT": "registers"}, [1, 251]),
        ("fp16", {"VARIANT": "registers", "PER_ITEM": 32, "VECTOR_WIDTH": 8}, [20000]),
    ],
}

# The same for topk, with pairs of a length and a k.
TOPK_RUNS = {
    "pocl": [
        ("fp32", {"VARIANT": "heap", "VECTOR_WIDTH": 8}, [(1, 1), (33, 33), (5003, 100)]),
        ("i64", {"VARIANT": "radix", "TEAM": 16, "VECTOR_WIDTH": 4}, [(5003, 3001)]),
        ("fp16", {"VARIANT": "registers", "TEAM": 16}, [(61, 7)]),
    ],
    "intel": [
        ("u32", {"VARIANT": "heap"}, [(1021, 300)]),
        ("fp64", {"VARIANT": "radix", "TEAM": 64, "VECTOR_WIDTH": 1}, [(1021, 1021)]),
        ("fp32", {"VARIANT": "radix", "TEAM": 1, "VECTOR_WIDTH": 8}, [(1021, 65)]),
        ("u64", {"VARIANT": "registers", "TEAM": 16}, [(61, 61)]),
    ],
    "oclgrind": [
        ("fp64", {"VARIANT": "heap"}, [(17, 5)]),
        ("fp16", {"VARIANT": "radix", "TEAM": 16, "DIGIT_BITS": 6}, [(132, 67)]),
        ("i32", {"VARIANT": "registers", "TEAM": 4}, [(13, 3)]),
    ],
    "gpu": [
        ("fp64", {"VARIANT": "heap"}, [(1021, 30)]),
        ("fp32", {"VARIANT": "radix", "TEAM": 256}, [(1, 1), (5003, 3001)]),
        ("fp16", {"VARIANT": "radix", "TEAM": 1024, "VECTOR_WIDTH": 8}, [(8200, 65)]),
        ("i64", {"VARIANT": "radix", "TEAM": 32}, [(1021, 1021)]),
        ("u32", {"VARIANT": "registers"}, [(251, 7)]),
        ("fp64", {"VARIANT": "registers"}, [(2048, 33)]),
    ],
}

# For what does not depend on the runtime: the one that builds fastest.


def softmax(rows):
    with np.errstate(invalid="ignore"):
        rows = rows.astype(np.longdouble)
        powers = np.exp(rows - rows.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)


def layernorm(rows, gamma=1, beta=0, epsilon=1e-5):
    with np.errstate(invalid="ignore"):
        rows = rows.astype(np.longdouble)
        centred = rows - rows[..., :1]
        centred -= centred.mean(-1, keepdims=True)
        return centred / np.sqrt((centred**2).mean(-1, keepdims=True) + epsilon) * gamma + beta


def topk_columns(rows, k, order):
    if order == "smallest":
        return np.argsort(rows, kind="stable")[..., :k]
    # Reversed twice, so that ties keep their order.
    return rows.shape[-1] - 1 - np.argsort(rows[..., ::-1], kind="stable")[..., ::-1][..., :k]


def assert_topk(outputs, rows, k, order):
    values, indices = outputs
    columns = topk_columns(rows, k, order)
    np.testing.assert_array_equal(indices, columns)
    assert values.dtype == rows.dtype
    assert values.tobytes() == np.take_along_axis(rows, columns, -1).tobytes()


def rows_with_specials(seed, columns, precision):
    """Eleven rows, of which the first five are special and the rest normal."""
    numbers = np.random.default_rng(seed)
    rows = numbers.normal(0, 3, (11, columns)).astype(TYPES[precision])
    rows[0, -1] = np.nan
    rows[1, numbers.integers(columns)] = np.inf
    rows[2] = -np.inf
    rows[3, :-1] = -np.inf
    rows[4] = -0.0
    return rows


def test_softmax_is_stable_and_masks(runtime):
    for seed, (precision, fixed, lengths) in enumerate(REAL_RUNS[runtime.name]):
        for columns in lengths:
            rows = rows_with_specials(seed, columns, precision)
            rows[5] += 5000
            rows[6] -= 5000
            rows[7, 1::2] = -np.inf
            rows[8].sort()
            output = runtime.run_random(seed, CHOICES, "softmax", rows, **fixed)
            assert output.dtype == rows.dtype
            least = np.finfo(rows.dtype).smallest_subnormal
            np.testing.assert_allclose(
                output, softmax(rows), RELATIVE[precision], least, err_msg=str(runtime.config)
            )


def test_layernorm_survives_a_large_mean(runtime):
    for seed, (precision, fixed, lengths) in enumerate(REAL_RUNS[runtime.name]):
        for columns in lengths:
            rows = rows_with_specials(seed, columns, precision)
            rows[5] += 0.25 / np.finfo(rows.dtype).eps
            rows[6] = 1234.567
            rows[7, 0] = 30000
            gamma, beta = np.random.default_rng(seed).normal(0, 1, (2, columns)).astype(rows.dtype)
            output = runtime.run_random(seed, CHOICES, "layernorm", rows, gamma, beta, **fixed)
            expected = layernorm(rows, gamma, beta)
            absolute = 1e-13 if precision == "fp64" else 1e-5
            np.testing.assert_allclose(
                output, expected, RELATIVE[precision], absolute, err_msg=str(runtime.config)
            )


def test_topk_is_ordered_and_keeps_bits(runtime):
    choices = CHOICES | {"DIGIT_BITS": [6, 8, 11]}
    for seed, (precision, fixed, sizes) in enumerate(TOPK_RUNS[runtime.name]):
        order = ["largest", "smallest"][(seed + len(runtime.name)) % 2]
        for columns, k in sizes:
            rows = awkward_values(seed, (5, columns), precision)
            rows[0] = rows[0, 0]
            rows[1].sort()
            # Any bits, which include NaN of both signs with payloads.
            rows[2] = np.frombuffer(np.random.default_rng(seed).bytes(rows[2].nbytes), rows.dtype)
            outputs = runtime.run_random(
                seed, choices, "topk", rows, outputs=2, k=k, order=order, **fixed
            )
            assert_topk(outputs, rows, k, order)


@on_one_runtime
def test_a_million_columns_are_as_accurate(runtime):
    ramp = np.linspace(0, 20, 1_000_003, dtype=np.float32)
    rows = np.stack([ramp, np.where(ramp > 0, np.float32(0.1), np.float32(0.7))])
    np.testing.assert_allclose(runtime.run("softmax", rows), softmax(rows), 1e-5)
    np.testing.assert_allclose(runtime.run("layernorm", rows), layernorm(rows), 1e-5, 1e-5)
    assert_topk(runtime.run("topk", rows, outputs=2, k=5000), rows, 5000, "largest")


@pytest.mark.parametrize("shape", [(0, 5), (7,), (2, 3, 7)])
@on_one_runtime
def test_leading_dimensions_are_kept(runtime, shape):
    rows = np.random.default_rng(0).normal(0, 1, shape).astype(np.float32)
    for problem, expected in [("softmax", softmax(rows)), ("layernorm", layernorm(rows))]:
        output = runtime.run(problem, rows)
        assert output.shape == shape
        np.testing.assert_allclose(output, expected, 1e-5, 1e-6)
    assert_topk(runtime.run("topk", rows, outputs=2, k=3), rows, 3, "largest")


@on_one_runtime
def test_epsilon_can_be_changed(runtime):
    rows = np.array([[1, 2, 4]], np.float32)
    np.save(runtime.cltune.folder / "rows.npy", rows)
    flags = ["--input", "rows.npy", "--input", "epsilon=0.5", "-o", "out.npy", *runtime.device]
    runtime.cltune("run", runtime.spaces / "layernorm.json", *flags)
    output = np.load(runtime.cltune.folder / "out.npy")
    np.testing.assert_allclose(output, layernorm(rows, epsilon=0.5), 1e-5)


@on_one_runtime
def test_k_beyond_the_row_is_refused(runtime):
    np.save(runtime.cltune.folder / "rows.npy", np.zeros((2, 3), np.float32))
    flags = ["--input", "rows.npy", "--set", "k=4", "-o", "out.npy", *runtime.device]
    done = runtime.cltune("run", runtime.spaces / "topk.json", *flags, code=None)
    assert done.returncode != 0
    assert "k must not exceed the length of a row" in done.stderr


@on_one_runtime
def test_a_tuned_config_is_not_used_where_it_is_wrong(runtime):
    narrowed = ["--set", "VARIANT=registers", "--set", "VECTOR_WIDTH=4"]
    runtime.sweep("softmax", "--size", "16x5", "--budget", "1", *narrowed)
    rows = np.random.default_rng(0).normal(0, 1, (5, 4099)).astype(np.float32)
    np.testing.assert_allclose(runtime.run("softmax", rows), softmax(rows), 1e-5)


@pytest.mark.parametrize("problem", ["softmax", "layernorm", "topk"])
@on_one_runtime
def test_no_trial_of_a_sweep_fails(runtime, problem):
    runtime.sweep(
        problem, "--size", "200x37", "--budget", "4", "--strategy", "random", "--seed", "2"
    )
