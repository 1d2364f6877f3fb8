"""Each fault of a model gets one error that names the file, the place and the cause."""

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper
from onnx_graphs import Graph, input_flags


@pytest.fixture
def graph():
    return Graph()


@pytest.fixture
def error_of(cltune, graph):
    def error(model):
        is_bytes = isinstance(model, bytes)
        (cltune.folder / "bad.onnx").write_bytes(model if is_bytes else model.SerializeToString())
        message = cltune.error("infer", "bad.onnx", *input_flags(cltune, graph.data))
        assert "bad.onnx" in message
        return message

    return error


@pytest.fixture
def model(graph):
    return graph.model(graph.Relu(graph.Conv(graph.input(1, 3, 8, 8), graph.random(4, 3, 3, 3))))


def test_everything_unsupported_is_listed_at_once(graph, error_of):
    x = graph.Erf(graph.input(1, 3, 8, 8))
    x = graph.Pad(graph.Relu(x, leak=0.1), [0] * 8, mode="spiral")
    x = graph.Cast(graph.Fancy(x, domain="com.example"), to=TensorProto.STRING)
    assert error_of(graph.model(x)).splitlines()[:6] == [
        "error: bad.onnx: 5 nodes cannot be run",
        '  node "erf0" (Erf): the operator is not supported',
        '  node "relu1" (Relu): the attribute leak is not supported',
        '  node "pad2" (Pad): mode cannot be spiral',
        '  node "fancy3" (com.example.Fancy): the operator is not supported',
        '  node "cast4" (Cast): casting to string is not supported',
    ]


@pytest.mark.parametrize("op", ["Relu", "Tanh"])
def test_computed_weights_and_wrong_types_are_all_listed(graph, error_of, op):
    x, weights = graph.input(1, 3, 8, 8), graph.Sigmoid(graph.random(3, 3, 1, 1))
    x = graph.Cast(graph.Conv(graph.Conv(x, weights), weights), to=TensorProto.INT32)
    matrix = np.eye(8, dtype=np.int32)
    message = error_of(
        graph.model(getattr(graph, op)(graph.MatMul(graph.MatMul(x, matrix), matrix)))
    )
    assert message.count('(Conv): its input "sigmoid0" must be known') == 2
    assert message.count("(MatMul): i32 is not supported") == 2


def test_files_that_are_not_whole_models(model, error_of):
    whole = model.SerializeToString()
    assert "empty" in error_of(b"")
    assert "not an ONNX model" in error_of(np.random.default_rng(1).bytes(4000))
    for length in (2, 40, len(whole) // 2, len(whole) - 6, len(whole) - 1):
        assert "truncated" in error_of(whole[:length])


def test_a_cycle(model, error_of):
    model.graph.node[0].input[0] = "relu1"
    assert 'a cycle, on which node "conv0" (Conv) waits' in error_of(model)


def test_a_missing_tensor_whose_name_is_not_text(model, error_of):
    model.graph.node[0].input[1] = "gone"
    message = error_of(model.SerializeToString().replace(b"gone", b"g\x1b\xffe"))
    assert r'node "conv0" (Conv) needs the tensor "g\x1b\xffe"' in message


def test_a_tensor_with_two_sources(model, error_of):
    model.graph.node.append(helper.make_node("Relu", ["x0"], ["conv0"]))
    assert '"conv0" is defined twice' in error_of(model)


@pytest.mark.parametrize(
    ("sides", "cause"),
    [
        ([4, 3, 3, 4], '"c0": it has 432 bytes, but its shape needs 576'),
        ([4, 3, -3, -3], "negative side"),
        ([2**40, 2**40, 3, 3], "too large"),
        ([3, 4, 3, 3], "weights of 3x4x3x3 in 1 group do not suit an input of 1x3x8x8"),
        ([4, 3, 9, 1], "the filter, 9x1, is larger than the padded image, 8x8"),
    ],
)
def test_weights_of_the_wrong_shape(model, error_of, sides, cause):
    model.graph.initializer[0].dims[:] = sides
    assert cause in error_of(model)


def test_a_huge_constant_is_not_computed(graph, error_of):
    huge = graph.Add(graph.ConstantOfShape([40000, 40000]), np.float32(1))
    assert "out of all proportion" in error_of(graph.model(graph.Add(graph.input(1), huge)))


def test_a_reshape_that_does_not_fit(graph, error_of):
    message = error_of(graph.model(graph.Reshape(graph.input(2, 5), [3, -1])))
    assert 'node "reshape0" (Reshape): 2x5 cannot be reshaped to 3x-1' in message


def test_an_input_of_the_wrong_shape(cltune, graph, model):
    onnx.save(model, cltune.folder / "model.onnx")
    flags = input_flags(cltune, {"wide": graph.random(1, 3, 8, 9)})
    message = cltune.error("infer", "model.onnx", *flags)
    assert all(part in message for part in ("wide.npy", "1x3x8x8", "1x3x8x9"))


def test_external_data_must_be_whole_and_inside_the_folder(cltune, graph, model):
    home = cltune.folder / "home"
    home.mkdir()
    weights = model.graph.initializer[0]
    (cltune.folder / "outside.data").write_bytes(weights.raw_data)
    (home / "short.data").write_bytes(weights.raw_data[:-1])
    (home / "link.data").symlink_to(cltune.folder / "outside.data")
    weights.ClearField("raw_data")
    weights.data_location = TensorProto.EXTERNAL
    entry = weights.external_data.add(key="location")
    for entry.value, cause in [
        ("absent.data", "missing"),
        ("short.data", "which has only 431"),
        ("../outside.data", "outside the model's folder"),
        (str(cltune.folder / "outside.data"), "outside the model's folder"),
        ("link.data", "outside the model's folder"),
    ]:
        (home / "model.onnx").write_bytes(model.SerializeToString())
        assert cause in cltune.error("infer", "home/model.onnx", *input_flags(cltune, graph.data))
