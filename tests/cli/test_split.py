"""`--split`: two or three devices on one CPU stand in for a CPU and a GPU."""

import json
import os
import sqlite3

import numpy as np
import pytest

THOROUGH = os.environ.get("CLTUNE_THOROUGH") == "1"

SOURCE = """
kernel void column_sum(global const int* input, global int* output, int height) {
  const int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
  const int above = max(y - 1, 0), below = min(y + 2, height - 1);
  output[y * width + x] = input[above * width + x] + input[below * width + x];
}
"""


def write_problem(cltune, **split):
    problem = {
        "source": "sums.cl",
        "case": {"size": {"extent": ["width", "height"], "default": "64x48", "known_at": "run"}},
        "parameters": {"UNUSED": [1, 2]},
        "buffers": {
            "input": {"role": "input", "type": "i32", "shape": ["height", "width"]},
            "output": {"role": "output", "type": "i32", "shape": ["height", "width"]},
        },
        "launches": [
            {
                "kernel": "column_sum",
                "global": ["width", "height"],
                "arguments": ["input", "output", {"i32": "height"}],
            }
        ],
        "reference": "baseline",
        "split": {
            "rows": "height",
            "buffers": ["input", "output"],
            "above": 1,
            "below": 2,
            **split,
        },
    }
    (cltune.folder / "sums.cl").write_text(SOURCE)
    (cltune.folder / "sums.json").write_text(json.dumps(problem))


@pytest.fixture
def pair(intel, intel_library):
    """Two vendors' drivers."""
    intel.register("libpocl.so.2", intel_library)
    write_problem(intel)
    return intel


@pytest.fixture
def trio(cltune):
    cltune.env["POCL_DEVICES"] = "pthread pthread pthread"
    write_problem(cltune)
    return cltune


def run(cltune, problem, image, *arguments):
    np.save(cltune.folder / "in.npy", image)
    done = cltune("run", problem, "--input", "in.npy", "-o", "out.npy", "--json", *arguments)
    return np.load(cltune.folder / "out.npy"), json.loads(done.stdout), done.stderr


def rows_of(answer):
    return [part["rows"] for part in answer["split"]]


def column_sums(image):
    rows = np.arange(len(image))
    return image[np.maximum(rows - 1, 0)] + image[np.minimum(rows + 2, len(image) - 1)]


def correlate(image, weights, border):
    high, wide = weights.shape
    if border != "valid":
        margins = [(high // 2, (high - 1) // 2), (wide // 2, (wide - 1) // 2), (0, 0)]
        mode = {"zero": "constant", "replicate": "edge", "reflect": "reflect"}[border]
        image = np.pad(image, margins[: image.ndim], mode)
    windows = np.lib.stride_tricks.sliding_window_view(image, (high, wide), axis=(0, 1))
    return (windows * weights).sum(axis=(-2, -1))


@pytest.mark.parametrize("seed", range(8 if THOROUGH else 1))
@pytest.mark.parametrize("border", ["reflect", "valid", "zero", "replicate"])
@pytest.mark.halved
def test_conv2d_is_exact_whatever_the_shares(pair, border, seed):
    random = np.random.default_rng([seed, len(border)])
    high = int(random.integers(2, 9)) if seed else 4
    weights = random.integers(1, 4, (high, random.integers(1, 4))).astype(np.float32)
    np.save(pair.folder / "weights.npy", weights)
    least = high if border == "valid" else 1
    # Narrow tiles build quickly.
    flags = ["--weights", "weights.npy", "--border", border, "--split", "pocl,intel"]
    flags += ["--set=OUTPUTS_X=1", "--set=OUTPUTS_Y=2", "--set=BLOCK_X=4", "--set=BLOCK_Y=2"]
    for shape, shares in [
        ((least + 1, 7), "1,1"),
        ((least + 40, 32), "1,39"),
        ((least + int(random.integers(60, 200)), int(random.integers(3, 99)), 3), None),
    ]:
        image = random.integers(0, 256, shape).astype(np.float32)
        shares = shares or ",".join(map(str, random.integers(1, 9, 2)))
        got, answer, _ = run(pair, "conv2d", image, *flags, "--shares", shares)
        assert min(rows_of(answer)) > 0
        np.testing.assert_array_equal(got, correlate(image, weights, border))


@pytest.mark.parametrize(
    "stages",
    ["blur+warp+median", "blur+sobel", "warp", "blur7+median5+colour"][: 4 if THOROUGH else 1],
)
def test_the_pipeline_gives_one_device_s_pixels(pair, stages):
    random = np.random.default_rng(len(stages))
    flags = ["--set", f"stages={stages}", "--set=VECTOR_WIDTH=4"]
    if "warp" in stages:
        np.save(pair.folder / "warp.npy", np.float32([[0.8, 0.5, -3], [-0.5, 0.8, 20]]))
        flags += ["--input", "warp=warp.npy"]
    if "colour" in stages:
        np.save(pair.folder / "colour.npy", random.random((3, 4), np.float32) / 2)
        flags += ["--input", "colour=colour.npy"]
    image = random.integers(0, 256, (*random.integers(50, 120, 2), 4), np.uint8)
    alone, _, _ = run(pair, "pipeline", image, *flags, "--device", "1")
    for shares in ["1,2", "98,2"]:
        got, _, _ = run(pair, "pipeline", image, *flags, "--split", "0,1", "--shares", shares)
        np.testing.assert_array_equal(got, alone)


def test_three_devices_and_shares_of_zero(trio):
    image = np.random.default_rng(0).integers(0, 999, (40, 9), np.int32)
    for shares, rows in [("1,38,1", [1, 38, 1]), ("1,0,3", [10, 0, 30]), ("0,0,1", [0, 0, 40])]:
        got, answer, _ = run(trio, "sums.json", image, "--split", "0,1,2", "--shares", shares)
        assert rows_of(answer) == rows
        np.testing.assert_array_equal(got, column_sums(image))


@pytest.mark.thorough
def test_three_devices_are_tuned_together(trio):
    [split] = trio.json("sweep", "sums.json", "--split", "0,1,2")["splits"]
    assert len(split["devices"]) == 3
    assert sum(device["rows"] for device in split["devices"]) == 48


def edit_splits(cltune, **changes):
    with sqlite3.connect(cltune.database) as database:
        for key, text in database.execute("SELECT id, record FROM splits").fetchall():
            record = json.dumps({**json.loads(text), **changes})
            database.execute("UPDATE splits SET record = ? WHERE id = ?", (record, key))


def test_a_split_is_stored_reused_imported_used_and_goes_stale(pair):
    image = np.random.default_rng(1).integers(0, 999, (48, 64), np.int32)
    words = ["--split", "pocl,intel"]
    _, answer, notes = run(pair, "sums.json", image, *words)
    assert not answer["tuned"]
    assert "cltune sweep sums.json --size 64x48 --split pocl,intel" in notes

    swept = pair.json("sweep", "sums.json", *words)
    [split] = swept["splits"]
    assert len(swept["results"]) == 2
    assert all(device["rows"] > 0 < device["alone"]["time_ms"] for device in split["devices"])
    assert split["choice"] == "alone" or split["ratio"] < 1
    assert pair.json("sweep", "sums.json", "--split", "intel,pocl")["splits"] == [split]
    [fresh] = pair.json("sweep", "sums.json", *words, "--fresh")["splits"]
    assert fresh["created_at"] > split["created_at"]
    assert pair.json("best")["splits"] == [fresh]
    for _ in range(2):
        pair("import", pair.database, "--db", "other.db")
    [imported] = pair.json("best", "--db", "other.db")["splits"]
    assert imported["imported_from"]
    assert {**imported, "imported_from": None} == fresh

    edit_splits(pair, wins=False, best_alone=1)
    assert "one device alone is better" in pair("best").stdout
    _, answer, notes = run(pair, "sums.json", image, *words)
    assert rows_of(answer) == [0, 48]
    assert "one device alone is better" in notes
    assert "split" not in run(pair, "sums.json", image)[1]

    edit_splits(pair, wins=True)
    rows = [device["rows"] for device in fresh["devices"]]
    got, answer, notes = run(pair, "sums.json", image)
    assert rows_of(answer) == rows
    assert "using the stored split" in notes
    np.testing.assert_array_equal(got, column_sums(image))
    assert "split" not in run(pair, "sums.json", image, "--device", "1")[1]
    taller = np.tile(image, (2, 1))
    assert "split" not in run(pair, "sums.json", taller)[1]
    assert rows_of(run(pair, "sums.json", taller, *words)[1]) == [2 * count for count in rows]

    (pair.folder / "sums.cl").write_text(SOURCE.replace("] + input", "] - input"))
    assert "splits" not in pair.json("best")
    assert "split" not in run(pair, "sums.json", image)[1]


def test_too_small_a_halo_is_caught_and_not_stored(trio):
    write_problem(trio, above=0, below=0)
    assert "check the halo" in trio.error("sweep", "sums.json", "--split", "0,1", code=1)
    assert "splits" not in trio.json("best")


def test_energy_needs_a_meter_for_every_device(trio):
    words = ["sweep", "sums.json", "--split", "0,1", "--objective", "energy"]
    assert "has no meter" in trio.error(*words, "--meter", "none")
    assert trio.results("best") == []


def test_a_config_that_fails_gives_way_to_the_baseline(trio):
    path = trio.folder / "sums.json"
    path.write_text(
        json.dumps(json.loads(path.read_text()) | {"starts": [{"config": {"UNUSED": 2}}]})
    )
    (trio.folder / "sums.cl").write_text(f"#if UNUSED == 2\n#error broken\n#endif\n{SOURCE}")
    image = np.arange(35, dtype=np.int32).reshape(7, 5)
    sums, _, notes = run(trio, "sums.json", image, "--split", "0,1")
    assert "defaults are used" in notes
    np.testing.assert_array_equal(sums, column_sums(image))


@pytest.mark.thorough
def test_a_meter_that_devices_share_counts_once(trio):
    words = ["--split", "0,1", "--objective", "energy", "--meter-command", "echo 12"]
    [split] = trio.json("sweep", "sums.json", *words)["splits"]
    assert split["meters"] == ["command"]
    for cost in [split["together"], *(device["alone"] for device in split["devices"])]:
        assert cost["energy_mj"] == pytest.approx(12 * cost["time_ms"])
    assert trio.json("best", "--objective", "energy")["splits"] == [split]
    assert "splits" not in trio.json("best")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("sweep reduce --split 0,1", 'no "split" key'),
        ("sweep conv2d --split cpu", "two devices or more"),
        ("sweep conv2d --split 0,0", "each device once"),
        ("sweep conv2d --split cpu,gpu", 'no device matches "gpu"'),
        ("sweep conv2d --split cpu,fpga", "no FPGA"),
        ("sweep conv2d --split 0,1 --board arria10", "no FPGA"),
        ("sweep conv2d --split 0,1 --device 0", "--device"),
        ("sweep conv2d --split 0,1 --size 64x1", "too few rows"),
        ("sweep model.onnx --split 0,1", "does not go with a model"),
        ("run sums.json --input in.npy -o out.npy --split 0,1 --shares 1", "each of the 2"),
        ("run sums.json --input in.npy -o out.npy --split 0,1 --shares 0,0", "not all 0"),
        ("run sums.json --input in.npy -o out.npy --split 0,1 --shares 1,nan", "--shares"),
        ("run sums.json --input in.npy -o out.npy --shares 1,1", "--split"),
    ],
)
def test_bad_requests(trio, arguments, message):
    np.save(trio.folder / "in.npy", np.ones((4, 4), np.int32))
    assert message in trio.error(*arguments.split())


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ({"rows": "UNUSED"}, "no case value that is known at run time"),
        ({"buffers": ["input"]}, 'lacks "output"'),
        ({"above": "UNUSED"}, "the same for every config"),
        ({"above": -1}, "0 rows or more"),
        ({"rows": "width"}, "does not fit the shape"),
    ],
)
def test_bad_split_keys(trio, split, message):
    write_problem(trio, **split)
    np.save(trio.folder / "in.npy", np.ones((16, 32), np.int32))
    words = ["run", "sums.json", "--input", "in.npy", "-o", "out.npy", "--split", "0,1"]
    assert message in trio.error(*words)
