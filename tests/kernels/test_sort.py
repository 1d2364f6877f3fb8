"""The built-in `sort` against NumPy's stable sort, bit for bit."""

import numpy as np
import pytest
from kernel_fixtures import TYPES, awkward_values, on_one_runtime

VARIANTS = ["serial", "multi_pass", "single_pass"]

# What does not depend on the runtime is tested where builds are quick.


def choices_of(runtime, variant):
    if variant == "serial":
        return {"SPREAD": [2, 4], "LINE_BYTES": [0, 64, 256]}
    look_back = {"LOOK_BACK": [4] if variant == "single_pass" else [1]}
    if runtime.name == "gpu":
        return {"GROUP": [128], "ITEMS": [4, 8, 12], "MATCH": ["local", "ballot"]} | look_back
    return {"GROUP": [64], "ITEMS": [12]} | look_back


def random_bits(seed, size, precision):
    """Any bit pattern, so NaNs of both signs and subnormals too, mixed with many ties."""
    numbers = np.random.default_rng(seed)
    kind = TYPES[precision]
    keys = np.frombuffer(numbers.bytes(size * kind.itemsize), kind).copy()
    tied = numbers.random(size) < 0.5
    keys[tied] = awkward_values(seed, size, precision)[tied]
    return keys


def stable_order(keys, order):
    if order == "ascending":
        return np.argsort(keys, kind="stable")
    return (len(keys) - 1 - np.argsort(keys[::-1], kind="stable"))[::-1]


def assert_same_bits(got, expected):
    assert got.dtype == expected.dtype
    bits = f"u{got.itemsize}"
    np.testing.assert_array_equal(got.view(bits), expected.view(bits))


def check(runtime, keys, payload=None, order="ascending", seed=0, choices=None, **settings):
    inputs = [keys]
    if payload:
        inputs.append(np.arange(len(keys)).astype(TYPES[payload]))
    got = runtime.run_random(
        seed, choices or {}, "sort", *inputs, outputs=len(inputs), order=order, **settings
    )
    places = stable_order(keys, order)
    for output, array in zip(got if payload else [got], inputs, strict=True):
        assert_same_bits(output, array[places])


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.halved
def test_each_variant_is_stable_at_awkward_lengths(runtime, variant):
    if runtime.name == "gpu" and variant == "serial":
        pytest.skip("a GPU's space has no serial variant")
    seed = VARIANTS.index(variant)
    case = {"payload": "u16", "order": "descending", "VARIANT": variant}
    check(
        runtime,
        random_bits(seed, 2309, "fp16"),
        seed=seed,
        choices=choices_of(runtime, variant),
        **case,
    )
    config = runtime.config
    past_tile = config["GROUP"] * config["ITEMS"] + 1
    # Each runtime takes one more length, to keep the test short.
    lengths = {"pocl": [0], "intel": [1], "oclgrind": [past_tile]}
    for length in lengths.get(runtime.name, [0, 1, past_tile, 1_000_003]):
        check(runtime, random_bits(length, length, "fp16"), **case | config)


@pytest.mark.parametrize("precision", TYPES)
@on_one_runtime
@pytest.mark.halved
def test_each_type_of_key(runtime, precision):
    seed = list(TYPES).index(precision)
    if runtime.name == "gpu":
        variant = VARIANTS[1 + seed % 2]
    else:
        variant = {"u64": "single_pass", "i8": "multi_pass"}.get(precision, "serial")
    check(
        runtime,
        random_bits(seed, 200_003 if runtime.name == "gpu" else 10_007, precision),
        payload=[None, "fp32", "u8", "i64"][seed % 4],
        order=["ascending", "descending"][seed // 2 % 2],
        seed=seed,
        choices=choices_of(runtime, variant),
        VARIANT=variant,
    )


@on_one_runtime
def test_a_sweep_has_no_wrong_trial(runtime):
    runtime.sweep("sort", "--precision=fp16", "--set=payload=i8", "--size=1009", "--budget=2")
