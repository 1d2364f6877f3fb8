"""The built-in `histogram` against Python's integers, and its formula for floats in NumPy."""

import numpy as np
import pytest
from kernel_fixtures import TYPES, awkward_values, on_one_runtime

CHOICES = {"COPIES": [1, 2, 4, 8], "LOADS": [1, 2], "SPREAD": [1, 2, 4]}

# What does not depend on the runtime is tested where builds are quick.


def expected_counts(samples, low, high, bins):
    if samples.dtype.kind != "f":
        places = [(x - low) * bins // (high - low) for x in samples.tolist() if low <= x < high]
        return np.bincount(np.array(places, np.int64), minlength=bins)
    real = np.float64 if samples.dtype == np.float64 else np.float32
    x, low, high = samples.astype(real), real(low), real(high)
    places = (x[(low <= x) & (x < high)] - low) * (real(bins) / (high - low))
    return np.bincount(np.minimum(places.astype(np.int64), bins - 1), minlength=bins)


def samples_at_edges(precision, low, high, bins):
    """Bins' edges and their neighbours, among the type's extremes."""
    kind = TYPES[precision]
    edges = [0, bins, *np.random.default_rng(bins).integers(0, bins, 600).tolist()]
    if kind.kind == "f":
        at = np.array([low + (high - low) * edge / bins for edge in edges], kind)
        near = [at, np.nextafter(at, kind.type(np.inf)), np.nextafter(at, kind.type(-np.inf))]
    else:
        at = [low + (high - low) * edge // bins + step for edge in edges for step in (-1, 0, 1)]
        near = [np.array([x for x in at if np.iinfo(kind).min <= x <= np.iinfo(kind).max], kind)]
    return np.concatenate([*near, awkward_values(bins, 503, precision)])


def check(runtime, samples, low, high, bins, seed=0, choices=None, **settings):
    kind = samples.dtype
    bounds = np.array([low, high], "f8" if kind.kind == "f" else "u8" if kind == "u8" else "i8")
    got = runtime.run_random(
        seed, choices or {}, "histogram", samples, bounds, bins=bins, **settings
    )
    assert got.dtype == np.uint32
    np.testing.assert_array_equal(got, expected_counts(samples, low, high, bins))


@pytest.mark.parametrize(
    ("variant", "precision"), [("private", "i32"), ("local", "u8"), ("global", "fp32")]
)
@pytest.mark.halved
def test_each_variant_at_awkward_lengths(runtime, variant, precision):
    if runtime.name == "gpu" and variant == "private":
        pytest.skip("a GPU's space has no private variant")
    shape = {"VARIANT": variant, "GROUP": 1 if variant == "private" else 64}
    check(runtime, awkward_values(1, 4099, precision), -7, 19, 11, 1, CHOICES, **shape)
    # Each runtime takes one more length, to keep the test short.
    for length in {"pocl": [0], "intel": [1], "oclgrind": [1025]}.get(runtime.name, [0, 1, 1025]):
        check(runtime, awkward_values(length, length, precision), -7, 19, 11, **runtime.config)


@pytest.mark.parametrize(
    ("precision", "low", "high", "bins"),
    [
        ("i8", -100, 300, 1000),
        ("u16", 0, 65536, 65536),
        ("i16", -(2**40), 2**40 + 1, 2),
        ("u32", 1, 2**32, 1021),
        ("i32", -(2**31), 2**31, 255),
        ("u64", 5, 2**64 - 1, 997),
        ("i64", -(2**63), 2**63 - 1, 3),
        ("i64", 2**62 + 1, 2**62 + 1000, 1),
        ("fp16", -2.5, 7.25, 37),
        ("fp32", -0.1, 0.7, 100_003),
        ("fp64", -1e-3, 19.3, 1000),
    ],
)
@on_one_runtime
@pytest.mark.halved
def test_samples_at_the_edges_of_bins(runtime, precision, low, high, bins):
    variants = [
        "local" if bins < 2000 else "global",
        "global" if runtime.name == "gpu" else "private",
    ]
    samples = samples_at_edges(precision, low, high, bins)
    check(runtime, samples, low, high, bins, VARIANT=variants[bins % 2])


@on_one_runtime
def test_equal_samples(runtime):
    samples = np.full(70_001, 9, np.int16)
    check(runtime, samples, 0, 10, 5, VARIANT="global")


def test_a_photo_needs_no_flags(cltune, repository):
    pixels = np.random.default_rng(5).integers(0, 256, (37, 53), np.uint8)
    (cltune.folder / "photo.pgm").write_bytes(b"P5 53 37 255\n" + pixels.tobytes())
    cltune("run", repository / "spaces/histogram.json", "--input", "photo.pgm", "-o", "counts.npy")
    counts = np.load(cltune.folder / "counts.npy")
    np.testing.assert_array_equal(counts, np.bincount(pixels.ravel(), minlength=256))


@on_one_runtime
def test_a_sweep_has_no_wrong_trial(runtime):
    runtime.sweep("histogram", "--precision=fp32", "--set=bins=77", "--size=5003", "--budget=3")


def test_the_range_is_shown_if_it_is_the_default_and_must_rise(intel):
    np.save(intel.folder / "samples.npy", np.float32([0.5, 2, 50]))
    command = ["run", "histogram", "--input=samples.npy", "-o", "counts.npy"]
    assert '"range" is 0 to 1' in intel(*command).stderr
    assert '"range" must rise, and 1 follows 5' in intel.error(*command, "--input=range=5,1")
