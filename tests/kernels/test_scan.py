"""scan and select against NumPy."""

import random

import numpy as np
import pytest
from kernel_fixtures import TYPES, awkward_values
from reductions import UFUNCS, identity_of, summable_values, widened

CHOICES = {
    "GROUP": [1, 64, 64, 256],
    "VECTOR_WIDTH": [1, 2, 4, 4, 8],
    "VECTORS": [2, 3, 8, 9, 64],
    "GROUPS_PER_UNIT": [0, 2],
    "COLLECTIVES": ["native", "local"],
}
SCANS = [
    ("single_pass", "sum", "inclusive"),
    ("two_pass", "sum", "exclusive"),
    ("single_pass", "max", "exclusive"),
    ("two_pass", "min", "inclusive"),
]
SELECTIONS = [
    ("single_pass", "greater"),
    ("two_pass", "flagged"),
    ("two_pass", "less"),
    ("single_pass", "not_equal"),
]


def scanned(values, op, mode):
    values = widened(values)
    if mode == "exclusive":
        values = np.insert(values, 0, identity_of(op, values.dtype))[:-1]
    with np.errstate(invalid="ignore"):
        return UFUNCS[op].accumulate(values, dtype=values.dtype)


def selected(values, keep, criterion):
    test = {"greater": np.greater, "less": np.less, "not_equal": np.not_equal}.get(keep)
    return values[test(values, criterion[0]) if test else criterion != 0]


def short_lengths(config, with_shortest):
    tile = config["GROUP"] * config["VECTORS"] * config["VECTOR_WIDTH"]
    return [0, 1, tile + 1] if with_shortest else [tile + 1]


@pytest.mark.parametrize(("variant", "op", "mode"), SCANS)
@pytest.mark.halved
def test_scan(runtime, variant, op, mode):
    seed = f"{runtime.name} {variant} {op}"
    precision = "fp32" if mode == "inclusive" else random.Random(seed).choice(list(TYPES))
    values = summable_values(0, runtime.long_prime, precision, specials=False)
    output = runtime.run_random(seed, CHOICES, "scan", values, op=op, mode=mode, VARIANT=variant)
    config = runtime.config
    np.testing.assert_array_equal(output, scanned(values, op, mode), str(config), strict=True)

    for length in short_lengths(config, op == "sum"):
        values = summable_values(length, length, precision, specials=length > 1)
        output = runtime.run("scan", values, op=op, mode=mode, **config)
        expected = scanned(values, op, mode)
        np.testing.assert_array_equal(output, expected, f"{length} {config}", strict=True)
        if op == "sum":
            zeros = expected == 0
            assert np.array_equal(np.signbit(output[zeros]), np.signbit(expected[zeros]))


@pytest.mark.parametrize(("variant", "keep"), SELECTIONS)
@pytest.mark.halved
def test_select(runtime, variant, keep):
    seed = f"{runtime.name} {variant} {keep}"
    precision = "fp32" if keep == "not_equal" else random.Random(seed).choice(list(TYPES))

    def check(length, run):
        values = awkward_values(length, length, precision)
        criterion = np.array([0 if keep == "not_equal" else 3], values.dtype)
        if keep == "flagged":
            criterion = np.random.default_rng(length).choice(np.uint8([0, 0, 1, 255]), length)
        output, count = run("select", values, criterion, outputs=2, keep=keep)
        expected = selected(values, keep, criterion)
        assert count.tolist() == [len(expected)]
        assert output.dtype == expected.dtype
        assert output.tobytes() == expected.tobytes(), f"{length} {runtime.config}"

    check(
        runtime.long_prime,
        lambda *given, **case: runtime.run_random(seed, CHOICES, *given, **case, VARIANT=variant),
    )
    config = runtime.config
    for length in short_lengths(config, keep in ("greater", "flagged")):
        check(length, lambda *given, **case: runtime.run(*given, **case, **config))


@pytest.mark.parametrize("problem", ["scan", "select"])
def test_sweep(intel, problem):
    [result] = intel.results("sweep", problem, "--size=5003", "--budget=3")
    assert result["counts"]["ok"] == 3


def test_one_boolean_is_a_flag_and_flags_are_never_made_up(intel):
    np.save(intel.folder / "x.npy", np.float32([-5]))
    np.save(intel.folder / "mask.npy", np.array([True]))
    command = ["run", "select", "--input=x.npy", "-o", "kept.npy"]
    intel(*command, "--input=mask.npy")
    assert np.load(intel.folder / "kept.npy").tolist() == [-5]
    assert 'needs data for "flags"' in intel.error(*command, "--set=keep=flagged")
