"""`cltune sweep MODEL.onnx`, and what `best`, `estimate`, `import` and `report` make of it."""

import csv
import io
import json
import signal
import sqlite3
from contextlib import closing, suppress

import numpy as np
import onnx
import pytest
from network_fixtures import HOSTILE_LAYER, network_database
from onnx import TensorProto, helper, numpy_helper


@pytest.fixture
def model(cltune):
    """Three fully connected layers, of which the first two are alike."""
    if "without ONNX" in cltune.error("estimate", "absent.onnx"):
        pytest.skip("this build has no ONNX")
    random = np.random.default_rng(4)
    names, widths = ["x", "a", "b", "y"], [16, 16, 16, 8]
    nodes, weights = [], []
    for i, name in enumerate(["first", "second", "last\x1b[2J"]):
        array = random.normal(size=(widths[i + 1], widths[i])).astype(np.float32)
        weights.append(numpy_helper.from_array(array, f"w{i}"))
        nodes.append(helper.make_node("Gemm", [names[i], f"w{i}"], [names[i + 1]], name, transB=1))
    x, y = (
        helper.make_tensor_value_info(names[i], TensorProto.FLOAT, ["batch", widths[i]])
        for i in [0, -1]
    )
    graph = helper.make_graph(nodes, "test", [x], [y], weights)
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8)
    onnx.save(made, cltune.folder / "model.onnx")
    return "model.onnx"


def counts_of(found):
    return [(each["counts"]["tried"], each["counts"]["reused"]) for each in found["results"]]


def test_a_network_is_metered_as_a_whole(intel, model, meter_flags):
    [network] = intel.json("sweep", model, "--budget", 1, *meter_flags)["networks"]
    assert network["power_w"] == pytest.approx(20)
    assert network["energy_mj"] == pytest.approx(20 * network["energy_run_ms"])
    assert intel.json("best", model)["networks"][0]["energy_mj"] == network["energy_mj"]


@pytest.mark.no_shortcuts
def test_layers_are_tuned_once_and_serve_every_command(intel, model, query):
    np.save(intel.folder / "x.npy", np.ones((4, 16), np.float32))
    found = intel.json("sweep", model, "--budget", 3, "--input", "x.npy")
    assert counts_of(found) == [(3, 0), (3, 0)]
    assert all(each["time_ci_ms"] and each["baseline_ms"] for each in found["results"])
    [network] = found["networks"]
    assert (network["model"], network["batch"], network["input"]) == (model, 4, "4x16")
    assert [layer["count"] for layer in network["layers"]] == [2, 1]
    for field in ["case", "config"]:
        assert [layer[field] for layer in network["layers"]] == [
            each[field] for each in found["results"]
        ]
    assert sum(layer["share"] for layer in network["layers"]) == pytest.approx(1)
    assert network["latency_ms"] > 0
    assert network["untuned_latency_ms"] > 0
    estimates = [point["estimate_ms"] for point in network["progress"]]
    assert estimates == sorted(estimates, reverse=True)
    assert network["progress"][-1]["trials"] == 6

    assert intel.json("best", model)["networks"] == [network]
    assert len(intel.results("best", model)) == len(intel.results("best", "pointwise")) == 2
    assert intel.json("best", model, "--batch", 5) == {"results": [], "networks": []}
    shown = intel("best", model).stdout
    assert "untuned" in shown
    assert "VARIANT=" in shown
    assert "\x1b" not in shown
    (intel.folder / "renamed.onnx").write_bytes((intel.folder / model).read_bytes())
    assert intel.json("best", "renamed.onnx")["networks"] == [network]
    namesake = onnx.load(intel.folder / model)
    namesake.graph.output[0].name = "b"
    (intel.folder / "other").mkdir()
    onnx.save(namesake, intel.folder / "other" / model)
    for path, count in ("renamed.onnx", 1), (f"other/{model}", 0), (f"gone/{model}", 1):
        assert len(intel.json("best", path)["networks"]) == count
        assert len(json.loads(report(intel, intel.database, "json", path))["networks"]) == count
    assert intel.json("infer", model, "--input", "x.npy", "--runs", 0)["tuned"]
    assert intel.json("export", "pointwise", "-o", "layers.h")["results"] == 2

    # The studies are the ordinary ones, in both directions.
    case = ["--batch", 4, "--size", 1, "--set", "channels=16", "--set", "filters=8"]
    assert counts_of(intel.json("sweep", "pointwise", *case, "--budget", 4)) == [(1, 3)]
    again = intel.json("sweep", model, "--budget", 4, "--set", "batch=4")
    assert counts_of(again) == [(1, 3), (0, 4)]
    assert query("SELECT count(*) FROM trials JOIN studies ON studies.id = study_id") == [(8,)]

    for added in [2, 0]:
        [merged] = intel.json("import", intel.database, "--db", "other.db")["imports"]
        assert merged["networks"] == {"found": 2, "added": added}
    [imported] = intel.json("best", model, "--db", "other.db")["networks"]
    assert imported == {**again["networks"][0], "imported_from": str(intel.database)}


@pytest.mark.no_shortcuts
def test_an_interrupted_sweep_goes_on_from_its_trials(intel, model, query, wait_until):
    def tried_layers():
        with suppress(sqlite3.OperationalError):
            return len(query("SELECT DISTINCT study_id FROM trials"))
        return 0

    with intel.start("sweep", model, "--budget", "1h", "--json") as process:
        wait_until(lambda: tried_layers() == 2)
        process.send_signal(signal.SIGINT)
        stdout, stderr = process.communicate()
    assert process.returncode == 130
    assert "interrupted" in stderr
    stopped = json.loads(stdout)
    assert stopped["networks"] == intel.json("best", model)["networks"] == []
    assert [each["time_ci_ms"] for each in stopped["results"]] == [None, None]
    resumed = intel.json("sweep", model, "--budget", 1)
    assert counts_of(resumed) == [(0, tried) for tried, _ in counts_of(stopped)]
    assert len(resumed["networks"]) == 1


def test_estimate_lists_the_distinct_layers(cltune, model):
    results = cltune.results("estimate", model, "--precision", "half", "--set", "batch=3")
    products = [each for each in results if each["problem"] == "pointwise"]
    assert [(each["layer"][:4], each["count"]) for each in products] == [("firs", 2), ("last", 1)]
    for each in products:
        assert (each["case"]["batch"], each["case"]["precision"]) == (3, "fp16")
        assert each["counts"]["space"] > 1
    assert "3 layers, 2 distinct" in cltune("estimate", model).stdout


def test_what_makes_no_sense_for_a_model_is_refused(cltune, model):
    np.save(cltune.folder / "wide.npy", np.ones((1, 17), np.float32))
    for arguments, words in [
        (["sweep", "--filter", 3], "--filter does not go with a model"),
        (["sweep", "--audit"], "--audit does not go with a model"),
        (["sweep", "--board", "arria"], "CPUs and GPUs"),
        (["sweep", "--device", "fpga"], "not on FPGAs"),
        (["sweep", "--set", "ITEM_M=4"], 'no "ITEM_M" to set'),
        (["sweep", "--precision", "fp16,fp32"], "one precision at a time"),
        (["sweep", "--precision", "fp64"], "fp16, fp32"),
        (["sweep", "--set", "batch=0"], "batch"),
        (["sweep", "--budget", "soon"], "--budget takes"),
        (["sweep", "--strategy", "exhaustive"], "not for a network"),
        (["sweep", "--input", "wide.npy"], "wide.npy is 1x17"),
        (["estimate", "--all"], "--all does not go with a model"),
        (["export", "-o", "net.h"], "cltune export convolution"),
        (["check"], "cltune check convolution"),
    ]:
        assert words in cltune.error(arguments[0], model, *arguments[1:])


def report(cltune, database, form, *arguments):
    return cltune("report", "--db", database, *arguments, "--format", form, "-o", "-").stdout


def test_a_report_compares_layers_in_place_of_their_cases(cltune):
    database = network_database(cltune)
    document = json.loads(report(cltune, database, "json"))
    assert {each["x"] for each in document["results"]} == {"9x9"}
    [network] = document["networks"]
    labels = [document["devices"][run["device"]]["label"] for run in network["runs"]]
    assert labels == ["Swift GPU", "Plain CPU"]
    assert network["headline"].startswith("Swift GPU is fastest, at 2.10 ms (4.20 untuned), 2.00")
    assert [run["layers_ms"] for run in network["runs"]] == pytest.approx([2.0, 3.715])
    verdicts = [[run["verdict"] for run in layer["runs"]] for layer in network["layers"]]
    assert verdicts == [["best", "behind"], ["tie", "tie"], ["behind", "best"]]

    def shown(*arguments):
        narrowed = json.loads(report(cltune, database, "json", *arguments))
        return len(narrowed["results"]), [len(each["runs"]) for each in narrowed["networks"]]

    assert shown("blur") == (8, [])
    assert shown("net.onnx") == (0, [2])
    assert shown("other.onnx") == (0, [])
    assert shown("--device", "cpu", "--precision", "float") == (1, [1])
    assert shown("--filter", 3) == (2, [])


def test_headings_tell_apart_networks_of_one_name(cltune):
    database = network_database(cltune)
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("UPDATE networks SET key = 'other' WHERE rowid = 1")
    for text in report(cltune, database, "md"), cltune("best", "net.onnx", "--db", database).stdout:
        assert "(layers key)" in text
        assert "(layers other)" in text


def test_layers_names_stay_text_in_markdown_and_csv(cltune):
    database = network_database(cltune)
    before = network_database(cltune, "before", scale=3)
    text = report(cltune, database, "md", "--against", before)
    assert "| head | blur | 7x7 fp32 | 1 | 0.400 | **0.200** |" in text
    assert r"| =1+1 &lt;/script&gt;&lt;b&gt;\|\*x\* | blur |" in text
    assert "| Latency | | | | **2.10** | 4.20 |" in text
    assert "| Latency before | | | | 6.30 | 12.6 |" in text

    rows = csv.DictReader(io.StringIO(report(cltune, database, "csv")))
    on_cpu = [row for row in rows if row["network"] and row["device"] == "Plain CPU"]
    assert [(row["layer"], float(row["time_ms"]), row["verdict"]) for row in on_cpu] == [
        ("", 4.2, "behind"),
        ("stem", 2.0, "behind"),
        ("'" + HOSTILE_LAYER, 0.505, "tie"),
        ("head", 0.2, "best"),
    ]
