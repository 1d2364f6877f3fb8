"""reduce and segmented-reduce against NumPy."""

import random

import numpy as np
import pytest
from kernel_fixtures import TYPES
from reductions import UFUNCS, identity_of, summable_values, widened

OPS = ["sum", "min", "max", "argmax"]
CHOICES = {
    "GROUP": [1, 64, 64, 256],
    "VECTOR_WIDTH": [1, 2, 4, 8, 16],
    "VECTORS": [1, 2, 4],
    "COLLECTIVES": ["native", "local"],
}


def reduced(values, op):
    values = widened(values)
    if op == "argmax":
        return np.uint32(np.argmax(values) if len(values) else 0)
    with np.errstate(invalid="ignore"):
        return UFUNCS[op].reduce(values, dtype=values.dtype, initial=identity_of(op, values.dtype))


@pytest.mark.parametrize("op", OPS)
@pytest.mark.halved
def test_reduce(runtime, op):
    seed = f"{runtime.name} {op}"
    precision = "fp32" if op == "argmax" else random.Random(seed).choice(list(TYPES))
    values = summable_values(1, runtime.long_prime, precision, specials=False)
    choices = CHOICES | {"GROUPS_PER_UNIT": [0, 2, 8]}
    output = runtime.run_random(seed, choices, "reduce", values, op=op)
    np.testing.assert_array_equal(output, np.array([reduced(values, op)]), strict=True)

    config = runtime.config
    tile = config["GROUP"] * config["VECTORS"] * config["VECTOR_WIDTH"]
    for length in (0, 1, tile + 1):
        values = summable_values(length, length, precision, specials=True)
        output = runtime.run("reduce", values, op=op, **config)
        np.testing.assert_array_equal(output, [reduced(values, op)], f"{length} {config}")


@pytest.mark.parametrize("op", OPS)
@pytest.mark.halved
def test_segmented_reduce(runtime, op):
    seed = f"segments {runtime.name} {op}"
    draw = random.Random(seed)
    precision = draw.choice(list(TYPES))
    lengths = [0, 1, 2, 3, 0, 17, 64, 65, 257, 1031, *(draw.randrange(40) for _ in range(70)), 0]
    pieces = [summable_values(i, n, precision, i % 2 == 1) for i, n in enumerate(lengths)]
    # Nothing in this one beats the value that a search starts from.
    pieces[5][:] = identity_of("max", TYPES[precision])
    offsets = np.cumsum([0, *lengths])
    choices = CHOICES | {"TEAM": [1, 4, 32, 64], "TURNS": [1, 4]}
    output = runtime.run_random(
        seed, choices, "segmented-reduce", np.concatenate(pieces), offsets, op=op
    )
    expected = np.array([reduced(piece, op) for piece in pieces])
    np.testing.assert_array_equal(output, expected, str(runtime.config), strict=True)


def test_a_long_sum_does_not_round_its_terms_away(intel):
    np.save(intel.folder / "tenths.npy", np.full(2**20, 0.1, np.float32))
    serial = [f"--set={name}=1" for name in ("GROUP", "VECTOR_WIDTH", "VECTORS")]
    intel(
        "run", "reduce", "--input=tenths.npy", "-o", "sum.npy", "--set=GROUPS_PER_UNIT=0", *serial
    )
    np.testing.assert_allclose(np.load(intel.folder / "sum.npy"), [2**20 / 10], 1e-4)


@pytest.mark.parametrize("problem", ["reduce", "segmented-reduce"])
def test_sweep(intel, problem):
    results = intel.results("sweep", problem, "--size=5003", "--set=op=sum,argmax", "--budget=2")
    assert [result["counts"]["ok"] for result in results] == [2, 2]


@pytest.mark.parametrize(("offsets", "fault"), [("0,7,5", "2 is 5"), ("0,4,11", "2 is 11")])
def test_offsets_that_are_no_segments_are_refused(cltune, offsets, fault):
    np.save(cltune.folder / "ten.npy", np.ones(10, np.float32))
    inputs = ["--input=ten.npy", f"--input=offsets={offsets}"]
    error = cltune.error("run", "segmented-reduce", *inputs, "-o", "sums.npy")
    assert f"element {fault}; offsets must never fall, and lie from 0 to 10" in error


def test_sums_that_cancel_or_wrap_can_be_tuned(intel):
    values = np.random.default_rng(0).normal(size=100_000).astype(np.float32)
    np.save(intel.folder / "centred.npy", values - values.mean())
    for flags in (["--input=centred.npy"], ["--precision=i32", "--size=999", "--max-error=1e-3"]):
        [result] = intel.results("sweep", "reduce", *flags, "--budget=1")
        assert result["counts"]["ok"] == 1
