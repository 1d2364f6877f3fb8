"""`cltune infer`: inputs, photos, classes, times, the choice of configs and the program cache."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper
from PIL import Image

RANDOM = np.random.default_rng(9)
WEIGHTS = RANDOM.normal(size=(2, 8, 8)).astype(np.float32) / 2
ROW = RANDOM.normal(size=(1, 8)).astype(np.float32)
COLOURS = RANDOM.integers(0, 256, size=(45, 70, 3), dtype=np.uint8)
NAMES = [f"class {letter}" for letter in "abcdefgh"]
MEAN, STD = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def save_model(cltune, nodes, inputs, outputs, weights=None, **metadata):
    def ports(shapes):
        return [helper.make_tensor_value_info(*port) for port in shapes]

    constants = [numpy_helper.from_array(array, name) for name, array in (weights or {}).items()]
    graph = helper.make_graph(nodes, "test", ports(inputs), ports(outputs), constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    helper.set_model_props(model, metadata)
    onnx.save(model, cltune.folder / "model.onnx")


def save_classifier(cltune, last="Identity", **metadata):
    """Two layers of one case, which share a program and not their weights."""
    nodes = [
        helper.make_node("Gemm", ["x", "w0"], ["hidden"], "first", transB=1),
        helper.make_node("Gemm", ["hidden", "w1"], ["scores"], "second", transB=1),
        helper.make_node(last, ["scores"], ["y"], "last"),
    ]
    x, y = ((name, TensorProto.FLOAT, ["batch", 8]) for name in "xy")
    save_model(cltune, nodes, [x], [y], {"w0": WEIGHTS[0], "w1": WEIGHTS[1]}, **metadata)
    np.save(cltune.folder / "x.npy", ROW)


def save_identity(cltune, shape, element=TensorProto.FLOAT, **metadata):
    node = helper.make_node("Identity", ["x"], ["y"])
    save_model(cltune, [node], [("x", element, shape)], [("y", element, shape)], **metadata)


def scores_of(rows):
    return rows @ WEIGHTS[0].T @ WEIGHTS[1].T


def softmax(scores):
    return np.exp(scores) / np.exp(scores).sum()


def infer(cltune, *arguments):
    """The JSON and the first output."""
    found = cltune.json("infer", "model.onnx", *arguments, "-o", "y.npy")
    return found, np.load(cltune.folder / "y.npy")


def refusal(cltune, *arguments):
    return cltune.error("infer", "model.onnx", *arguments)


@pytest.fixture(autouse=True)
def needs_onnx(cltune):
    if "without ONNX" in cltune.error("infer", "absent.onnx"):
        pytest.skip("this build has no ONNX")


@pytest.fixture
def faulty(intel, build):
    intel.env["LD_PRELOAD"] = str(build / "libfault_shim.so")
    return intel


def test_it_gives_classes_times_and_advice(intel):
    save_classifier(intel, labels=json.dumps(NAMES))
    found, output = infer(intel, "--input", "x.npy", "--layers", "--runs", 3, "--top", 2)
    np.testing.assert_allclose(output, scores_of(ROW), atol=1e-5)
    expected = softmax(scores_of(ROW)[0])
    best = np.argsort(-expected)[:2]
    assert [each["label"] for each in found["top"][0]] == [NAMES[index] for index in best]
    assert [each["probability"] for each in found["top"][0]] == pytest.approx(expected[best], 1e-4)
    assert found["runs"] == 3
    assert found["latency_ms"] > 0
    assert found["transfer_ms"] > 0
    assert [layer["name"] for layer in found["layers"]][:2] == ["first", "second"]
    assert sum(layer["share"] for layer in found["layers"]) == pytest.approx(1)
    assert found["layers"][0]["source"] == "default"
    assert not found["tuned"]

    np.save(intel.folder / "x.npy", np.repeat(ROW, 2, axis=0).astype(np.float64))
    done = intel("infer", "model.onnx", "--input", "x=x.npy", "--layers", "--runs", 1)
    assert done.stdout.count(NAMES[best[0]]) == 2
    times, configs = done.stdout.split("GFLOP/s")[1].split("config\n")
    assert "VARIANT=" in configs
    assert "VARIANT=" not in times
    assert "cltune sweep model.onnx --batch 2" in done.stderr


def test_a_final_softmax_is_not_repeated(intel):
    save_classifier(intel, "Softmax")
    (intel.folder / "x.pb").write_bytes(numpy_helper.from_array(ROW).SerializeToString())
    found, _ = infer(intel, "--input", "x.pb", "--runs", 0, "--baseline")
    assert found["top"][0][0]["probability"] == pytest.approx(softmax(scores_of(ROW)).max(), 1e-4)
    assert found["latency_ms"] is None
    assert found["layers"][0]["time_ms"] is None
    assert {layer["source"] for layer in found["layers"]} == {"baseline"}


def test_a_tuned_config_serves_near_sizes_only(intel):
    save_classifier(intel)
    layer = infer(intel, "--input", "x.npy", "--runs", 0)[0]["layers"][0]
    values = {**layer["case"], **layer["config"], "ITEM_M": 2}
    settings = [f"--set={name}={str(value).lower()}" for name, value in values.items()]
    intel("sweep", layer["problem"], *settings, "--jobs", 1)
    for batch, source in (1, "tuned"), (2, "nearest"), (16, "default"):
        rows = RANDOM.normal(size=(batch, 8)).astype(np.float32)
        np.save(intel.folder / "x.npy", rows)
        found, output = infer(intel, "--input", "x.npy", "--runs", 0)
        np.testing.assert_allclose(output, scores_of(rows), atol=1e-5)
        assert found["layers"][0]["source"] == source
        assert (found["layers"][0]["config"]["ITEM_M"] == 2) == (source != "default")


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("FAIL_BUILDS_WITH", "#define GROUP_M 2\n"),
        ("FAIL_FIRST_LAUNCH_OF", "pack_weights"),
        ("FAIL_FIRST_LAUNCH_OF", "product"),
    ],
)
def test_a_config_that_fails_is_replaced(faulty, variable, value):
    save_classifier(faulty)
    faulty.env[variable] = value
    done = faulty("infer", "model.onnx", "--input", "x.npy", "-o", "y.npy", "--runs", 0)
    assert 'layer "first"' in done.stderr
    assert "so a default is used" in done.stderr
    np.testing.assert_allclose(np.load(faulty.folder / "y.npy"), scores_of(ROW), atol=1e-5)


def test_programs_are_kept_and_a_damaged_one_is_compiled_again(faulty):
    save_classifier(faulty)
    arguments = "--input", "x.npy", "--runs", 0
    _, expected = infer(faulty, *arguments)
    faulty.env["FAIL_BUILDS_WITH"] = "kernel"
    np.testing.assert_array_equal(infer(faulty, *arguments)[1], expected)
    for entry in (faulty.folder / "cache/cltune/programs").iterdir():
        entry.write_bytes(entry.read_bytes()[:-100])
    assert "refused" in faulty.error("infer", "model.onnx", *arguments, code=1)


def test_an_emulator_finds_no_fault_and_gives_no_times(oclgrind):
    save_classifier(oclgrind)
    done = oclgrind("infer", "model.onnx", "--input", "x.npy", "-o", "y.npy", "--layers", "--json")
    np.testing.assert_allclose(np.load(oclgrind.folder / "y.npy"), scores_of(ROW), atol=1e-5)
    assert json.loads(done.stdout)["latency_ms"] is None
    assert done.stderr == ""


def by_pillow(image, resized, box, method=Image.Resampling.BILINEAR):
    return np.asarray(image.resize(resized, method).crop(box)) / 255


def test_photos_become_a_batch_as_pillow_would_make_it(intel):
    save_identity(intel, ["batch", 3, 14, 14])
    colour, grey = Image.fromarray(COLOURS), Image.fromarray(COLOURS[:, :, 0].T)
    Image.fromarray(np.dstack([COLOURS, COLOURS[:, :, 0]])).save(intel.folder / "alpha.png")
    grey.save(intel.folder / "grey.pgm")
    Image.fromarray(np.asarray(grey).astype(np.uint16) * 257).save(intel.folder / "deep.png")
    inputs = [f"--input={name}" for name in ("alpha.png", "grey.pgm", "deep.png")]
    _, output = infer(intel, *inputs, "--runs", 0)
    tall = by_pillow(grey.convert("RGB"), (16, 24), (1, 5, 15, 19))
    expected = [by_pillow(colour, (24, 16), (5, 1, 19, 15)), tall, tall]
    np.testing.assert_allclose(output.transpose(0, 2, 3, 1) * STD + MEAN, expected, atol=1.1 / 255)


def test_flags_come_before_the_metadata_on_photos(intel):
    metadata = {"mean": "[0.5, 0.25, 0]", "std": "9", "crop_pct": "1", "interpolation": "bicubic"}
    save_identity(intel, [1, "height", "width", 3], **metadata)
    Image.fromarray(COLOURS).save(intel.folder / "photo.png")
    _, output = infer(intel, "--input", "photo.png", "--std", "2", "--size", "60x90", "--runs", 0)
    expected = by_pillow(
        Image.fromarray(COLOURS), (140, 90), (40, 0, 100, 90), Image.Resampling.BICUBIC
    )
    np.testing.assert_allclose(output[0] * 2 + [0.5, 0.25, 0], expected, atol=1.1 / 255)


def test_inputs_and_outputs_go_by_name_or_in_order(intel):
    nodes = [helper.make_node("Sub", ["a", "b"], ["c"]), helper.make_node("Relu", ["c"], ["d"])]
    a, b, c, d = ((name, TensorProto.FLOAT, [1, 8]) for name in "abcd")
    save_model(intel, nodes, [a, b], [c, d])
    np.save(intel.folder / "one.npy", ROW)
    np.save(intel.folder / "two.npy", 3 * ROW)
    given = "--input", "two.npy", "--input", "a=one.npy"
    _, second = infer(intel, *given, "-o", "c=c.npy", "--runs", 0)
    np.testing.assert_allclose(np.load(intel.folder / "c.npy"), -2 * ROW, 1e-6)
    np.testing.assert_allclose(second, np.maximum(-2 * ROW, 0), 1e-6)
    assert "add --input b=FILE" in refusal(intel, "--input", "one.npy")
    assert 'no input "e"' in refusal(intel, "--input", "e=one.npy")
    assert 'no output "e"' in refusal(intel, *given, "-o", "e=e.npy")
    assert "two outputs would go to" in refusal(intel, *given, "-o", "y.npy", "-o", "./y.npy")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--input", "wide.npy"], "must be ?x8, but wide.npy is 1x9"),
        (["--input", "photo.png"], "no image of 1 or 3 channels"),
        (["--input", "x.npy", "--input", "x.npy"], "only photos make a batch"),
        (["--input", "x.npy", "--labels", "few.txt"], "few.txt has 2 labels"),
        (["--input", "x.npy", "-o", "y.png"], ".npy files"),
        (["--input", "x.npy", "--std", "1,0,1"], "--std takes"),
        (["--input", "x.npy", "--precision", "fp64"], "fp16 or fp32"),
        (["--input", "x.npy", "--runs", "-1"], "--runs"),
    ],
)
def test_bad_input_is_refused(cltune, arguments, message):
    save_classifier(cltune)
    np.save(cltune.folder / "wide.npy", np.zeros((1, 9), np.float32))
    Image.fromarray(COLOURS).save(cltune.folder / "photo.png")
    (cltune.folder / "few.txt").write_text("cat\ndog\n")
    assert message in refusal(cltune, *arguments)


def test_run_points_to_infer_and_completion_knows_it(cltune):
    save_classifier(cltune)
    assert "cltune infer" in cltune.error("run", "model.onnx", "--input", "x.npy", "-o", "y.npy")
    assert "bicubic" in cltune("--complete", "infer", "--interpolation", "").stdout.split()
    assert ".SS cltune infer MODEL" in cltune("manual").stdout
