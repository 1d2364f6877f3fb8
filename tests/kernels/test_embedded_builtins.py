"""Every built-in problem under OpenCL's embedded profile: it is right there, or says why not."""

import json
import shutil
import subprocess

import numpy as np
import onnx
import pytest
from conftest import BUILD
from onnx import helper, numpy_helper
from onnx.reference import ReferenceEvaluator
from test_histogram import expected_counts, samples_at_edges

LISTING = subprocess.run([BUILD / "cltune", "list", "--json"], capture_output=True, check=True)
PROBLEMS = {problem["name"]: problem for problem in json.loads(LISTING.stdout)["problems"]}
each_problem = pytest.mark.parametrize("name", PROBLEMS)
thorough = pytest.mark.thorough

REFUSED = {"pooling-indices"}
REASONS = {"i64": "no 64-bit integers", "u64": "no 64-bit integers", "fp64": "the device has no "}

# A problem that is not here runs its default case.
TINY = {
    "concat": "rows=5 widths=8x4x0x0",
    "conv2d": "size=37x9 filter=3",
    "conv2d-batch": "size=8 filter=3 batch=3",
    "conv2d-separable": "size=37x9 filter=3",
    "convolution": "size=6 channels=4 filters=8 padding=1",
    "depthwise": "size=6 channels=8 padding=1",
    "elementwise": "size=16x5x2",
    "gemm": "size=9x12x20",
    "histogram": "size=1031",
    "layernorm": "size=72x3",
    "pipeline": "size=37x9",
    "pointwise": "size=3 channels=12 filters=8",
    "pooling": "size=6 channels=8 padding=1",
    "rearrange": "size=5x3x2x1x1x1 strides=1x10x5x0x0x0 length=30",
    "reduce": "size=1031",
    "scan": "size=1031",
    "segmented-reduce": "size=1031 segments=9",
    "select": "size=1031",
    "softmax": "size=72x3",
    "sort": "size=1031",
    "topk": "size=300x3",
    "transpose": "size=37x21",
}

# Cases that take other paths through the kernels.
OTHERS = {
    "conv2d": ["filter=17 border=reflect", "precision=fp16 border=replicate"],
    "conv2d-batch": ["complex=true filters=each filter=7", "mode=linear"],
    "conv2d-separable": ["filter=31 border=reflect", "precision=fp16 border=valid"],
    "convolution": ["precision=fp16 stride=2 groups=2 residual=true activation=relu"],
    "depthwise": ["precision=fp16 stride=2"],
    "elementwise": ["precision=i32 op=divide", "precision=fp16 op=sigmoid"],
    "gemm": ["precision=fp16 transposed=true"],
    "histogram": ["precision=i16 bins=1000", "precision=u32 bins=7", "precision=fp32"],
    "layernorm": ["precision=fp16"],
    "pooling": ["op=average filter=6 padding=0"],
    "rearrange": ["precision=u8 result=fp16 border=reflect before=1x1x0x0x0x0"],
    "reduce": ["op=argmax", "precision=i8 op=min"],
    "scan": ["precision=u8 op=max mode=exclusive"],
    "segmented-reduce": ["precision=fp16 op=argmax"],
    "select": ["precision=u8 keep=flagged"],
    "softmax": ["precision=fp16"],
    "sort": ["precision=fp32 payload=u32 order=descending"],
    "topk": ["precision=fp16 k=100 order=smallest", "precision=i32"],
    "transpose": ["size=300x3 precision=u8", "size=3x300"],
}
CASES = [(name, case) for name in PROBLEMS for case in ["", *OTHERS.get(name, [])]]


@pytest.fixture(scope="module")
def for_a_gpu(tmp_path_factory, repository):
    """The problem files, made to see every device as a GPU."""
    root = tmp_path_factory.mktemp("as_gpu")
    (root / "kernels").symlink_to(repository / "kernels")
    for path in shutil.copytree(repository / "spaces", root / "spaces").rglob("*.json"):
        path.write_text(path.read_text().replace("device.type", "'gpu'"))
    return root / "spaces"


@pytest.fixture
def spaces(repository, for_a_gpu):
    return {"cpu": repository / "spaces", "gpu": for_a_gpu}


def flags(name, group, case=""):
    settings = dict(word.split("=") for word in f"{TINY.get(name, '')} {case}".split())
    profile = f"--profile=embedded:work-group={group}"
    return [profile, *(f"--set={key}={value}" for key, value in settings.items())]


def check_sweep(cltune, folder, name, group, case="", budget=2):
    """The first two trials are the baseline and the config that `run` takes untuned."""
    command = ["sweep", folder / f"{name}.json", *flags(name, group, case), f"--budget={budget}"]
    if name in REFUSED:
        assert "the device has no " in cltune.error(*command)
        return
    done = cltune(*command, "--json")
    for word in ("Invalid", "race", "divergence"):
        assert word not in done.stderr, done.stderr[:3000]
    for result in json.loads(done.stdout)["results"]:
        assert result["counts"]["ok"] == result["counts"]["tried"] > 0, (result, done.stderr)
        assert result["verified"]
        assert result["baseline_config"]


@each_problem
def test_the_default_case_keeps_a_config_or_says_why_not(intel, spaces, name):
    for kind, group in [("cpu", 1), ("gpu", 1), ("gpu", 64)]:
        command = ["estimate", spaces[kind] / f"{name}.json", flags(name, group)[0]]
        if name in REFUSED:
            assert "the device has no " in intel.error(*command)
            continue
        for result in intel.results(*command):
            assert result["counts"]["pruned"] < result["counts"]["space"], (kind, group)


@each_problem
def test_64_bit_types_are_refused_with_the_reason(intel, spaces, name):
    for field, entry in PROBLEMS[name]["case"].items():
        for wide in REASONS.keys() & entry["takes"].split(", "):
            case = flags(name, 64, f"{field}={wide}")
            assert REASONS[wide] in intel.error("estimate", spaces["cpu"] / f"{name}.json", *case)


@each_problem
@pytest.mark.halved
def test_the_baseline_is_right(intel, spaces, name):
    intel.env["CL_CONFIG_USE_VECTORIZER"] = "false"
    check_sweep(intel, spaces["cpu"], name, 64, budget=1)


@thorough
@pytest.mark.parametrize(("name", "case"), CASES)
@pytest.mark.parametrize("kind", ["cpu", "gpu"])
def test_other_configs_and_cases_are_right(intel, spaces, kind, name, case):
    intel.env["CL_CONFIG_USE_VECTORIZER"] = "false"
    check_sweep(intel, spaces[kind], name, 64, case, budget=3)


@thorough
@each_problem
@pytest.mark.parametrize(("kind", "group"), [("cpu", 1), ("gpu", 1), ("gpu", 64)])
def test_right_within_limits_that_oclgrind_enforces(oclgrind, spaces, kind, group, name):
    oclgrind.prefix += ["--local-mem-size", "1024", "--constant-mem-size", "1024"]
    oclgrind.prefix += ["--max-wgsize", str(group)]
    check_sweep(oclgrind, spaces[kind], name, group)


@pytest.mark.parametrize(
    ("precision", "low", "high", "bins"),
    [
        ("i32", -(2**31), 2**31 - 1, 1021),
        ("fp32", -0.1, 0.7, 100_003),
        pytest.param("u32", 1, 2**32 - 1, 2**20 + 1, marks=thorough),
        pytest.param("u16", -7, 19, 1000, marks=thorough),
        pytest.param("i8", -100, 300, 37, marks=thorough),
    ],
)
def test_histogram_bins_are_exact_in_32_bits(intel, spaces, precision, low, high, bins):
    samples = samples_at_edges(precision, low, high, bins)
    np.save(intel.folder / "samples.npy", samples)
    inputs = ["--input=samples.npy", f"--input=range={low},{high}", f"--set=bins={bins}"]
    intel("run", spaces["cpu"] / "histogram.json", "--profile=embedded", *inputs, "-o", "out.npy")
    expected = expected_counts(samples, low, high, bins)
    np.testing.assert_array_equal(np.load(intel.folder / "out.npy"), expected)


@pytest.mark.parametrize("group", [64, pytest.param(1, marks=thorough)])
def test_a_small_network_is_right(intel, group):
    if "without ONNX" in intel.error("infer", "absent.onnx"):
        pytest.skip("this build has no ONNX")
    numbers = np.random.default_rng(1)
    shapes = {"dense": (8, 3, 3, 3), "each": (8, 1, 3, 3), "classes": (5, 8), "x": (1, 3, 10, 10)}
    arrays = {name: numbers.normal(0, 0.4, shape).astype("f4") for name, shape in shapes.items()}
    np.save(intel.folder / "x.npy", arrays.pop("x"))
    nodes = [
        helper.make_node("Conv", ["x", "dense"], ["a"], pads=[1] * 4),
        helper.make_node("Relu", ["a"], ["b"]),
        helper.make_node("Conv", ["b", "each"], ["c"], group=8),
        helper.make_node("MaxPool", ["c"], ["d"], kernel_shape=[8, 8]),
        helper.make_node("Flatten", ["d"], ["e"]),
        helper.make_node("Gemm", ["e", "classes"], ["f"], transB=1),
        helper.make_node("Softmax", ["f"], ["y"]),
    ]
    x = helper.make_tensor_value_info("x", onnx.TensorProto.FLOAT, shapes["x"])
    y = helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, (1, 5))
    constants = [numpy_helper.from_array(array, name) for name, array in arrays.items()]
    graph = helper.make_graph(nodes, "test", [x], [y], constants)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(model, intel.folder / "model.onnx")
    profile = f"--profile=embedded:work-group={group}"
    intel("infer", "model.onnx", "--input=x.npy", profile, "-o", "y.npy")
    (expected,) = ReferenceEvaluator(model).run(None, {"x": np.load(intel.folder / "x.npy")})
    np.testing.assert_allclose(np.load(intel.folder / "y.npy"), expected, rtol=1e-4, atol=1e-6)
