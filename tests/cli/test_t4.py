import gzip
import json
import shlex

import pytest


@pytest.fixture
def shared(repository):
    folder = repository.parent / "shared/data/t1-t4"
    if not folder.exists():
        pytest.skip("the T4 schemas and examples are not here")
    return folder


def write_foreign(cltune, times_by_group):
    results = [
        {
            "configuration": {"MODE": "good", "group": str(group)},
            "times": {"runtimes": [time - 1, time + 1]},
            "invalidity": "correct",
            "correctness": 1,
            "weather": "fine",
        }
        for group, time in times_by_group.items()
    ]
    document = {"results": results, "metadata": {"timeunit": "Microseconds"}}
    (cltune.folder / "theirs.gz").write_bytes(gzip.compress(json.dumps(document).encode()))


def test_a_study_goes_out_and_comes_back(cltune, write_problem):
    problem = write_problem(["good", "nan", "broken", "crash"])
    [swept] = cltune.results("sweep", problem)
    assert cltune.json("export", problem, "--format", "t4", "-o", "out.json")["trials"] == 4
    text = (cltune.folder / "out.json").read_text()
    assert "get_global_id" not in text
    assert {r["configuration"]["MODE"]: r["invalidity"] for r in json.loads(text)["results"]} == {
        "good": "correct",
        "nan": "correctness",
        "broken": "compile",
        "crash": "runtime",
    }

    before = cltune.database.read_bytes()
    assert cltune.json("import", "out.json")["imports"][0]["notes"] == []
    assert cltune.database.read_bytes() == before

    cltune.database.unlink()
    cltune("import", "out.json")
    for name in ["twice", problem]:
        assert cltune.results("best", name, "--set=length=1000") == [
            {**swept, "imported_from": "out.json"}
        ]
    assert cltune("export", "twice", "--format", "t4", "-o", "-").stdout == text
    assert cltune.results("sweep", problem)[0]["counts"]["reused"] == 4


def test_unverified_stays_unverified_and_modelled_stays_modelled(cltune, write_problem):
    problem = cltune.folder / write_problem()
    problem.write_text(
        json.dumps({k: v for k, v in json.loads(problem.read_text()).items() if k != "reference"})
    )
    [unverified] = cltune.results("sweep", problem)
    design = ["--filter", 3, "--board", "arria10", "--fpga-level", "model"]
    [modelled] = cltune.results("sweep", "conv2d", *design)
    assert (unverified["verified"], modelled["source"]) == (False, "modelled")
    for swept in [unverified, modelled]:
        cltune("export", swept["problem"], "--format", "t4", "-o", "out.json")
        cltune("import", "out.json", "--db", "new.db")
        assert cltune.results("best", swept["problem"], "--db", "new.db") == [
            {**swept, "imported_from": "out.json"}
        ]
    for result in json.loads((cltune.folder / "out.json").read_text())["results"]:
        assert result["times"]["runtimes"] == []
        sources = {item["name"]: item.get("source") for item in result["measurements"]}
        assert (sources["model.time_ms"], sources.get("time")) == ("modelled", None)


def test_the_output_meets_both_schemas(cltune, write_problem, shared):
    jsonschema = pytest.importorskip("jsonschema")
    cltune("sweep", write_problem(["good", "nan", "broken"]))
    document = json.loads(cltune("export", "twice", "--format", "t4", "-o", "-").stdout)
    for name in ["results", "metadata"]:
        jsonschema.validate(document, json.loads((shared / f"T4-{name}-schema.json").read_text()))


def test_export_says_which_flags_select_each_study(cltune, write_problem):
    cltune("sweep", write_problem(), "--set=length=5,1000")
    write_foreign(cltune, {16: 5})
    for device in ["Their GPU", "Their GPU 2"]:
        cltune("import", "theirs.gz", "--problem", "twice", "--device", device)
    export = ["export", "twice", "--format", "t4", "-o"]
    first, *choices = cltune.error(*export, "out.json").splitlines()
    assert "4 match" in first
    chosen = {cltune(*export, "-", *shlex.split(line, comments=True)).stdout for line in choices}
    assert len(chosen) == 4
    assert "no such result" in cltune.error(*export, "out.json", "--set=length=6", code=1)
    assert "is the database" in cltune.error(*export, "results.db")
    assert not (cltune.folder / "out.json").exists()


def test_another_tuners_trials_guide_a_sweep_and_are_never_reused(cltune, write_problem):
    groups = range(1, 201)
    problem = write_problem(groups=groups)
    write_foreign(cltune, {group: 10 + abs(group - 137) for group in groups})
    assert "add --problem NAME and --device NAME" in cltune.error("import", "theirs.gz")
    [device] = cltune.json("devices")["devices"]
    flags = ["--problem", problem, "--device", device["name"], "--set", "length=1000"]
    assert "results[].weather" in cltune("import", "theirs.gz", *flags).stderr
    assert cltune.json("import", "theirs.gz", *flags)["imports"][0]["trials"]["added"] == 0
    [theirs] = cltune.results("best", problem, "--set", "length=1000")
    assert (theirs["time_ms"], theirs["config"]["group"]) == (pytest.approx(0.01), "137")
    assert (theirs["imported_from"], theirs["verified"]) == ("theirs.gz", False)

    [ours] = cltune.results("sweep", problem, "--budget", 4)
    assert (ours["counts"]["tried"], ours["counts"]["reused"]) == (4, 0)
    assert len(cltune.results("best")) == 2
    exported = cltune("export", problem, "--format", "t4", "-o", "-", "--device", "cpu").stdout
    tried = [result["configuration"]["GROUP"] for result in json.loads(exported)["results"]]
    assert min(abs(group - 137) for group in tried) <= 2


def test_a_file_from_kernel_tuner_is_read(cltune, shared):
    example = shared / "examples/T4_convolution_A100_excerpt.json"
    flags = ["--problem", "conv2d", "--device", "A100", "--device-type", "gpu", "--filter", 15]
    cltune("import", example, *flags)
    [result] = cltune.results("best", "conv2d", "--device", "gpu", "--filter", 15)
    times = [
        item["measurements"][0]["value"] for item in json.loads(example.read_text())["results"]
    ]
    assert result["time_ms"] == min(time for time in times if isinstance(time, float))
    assert [result["counts"][name] for name in ["ok", "build_failed", "launch_failed"]] == [3, 1, 1]


def test_a_cut_gzip_file_and_a_wrong_case_are_refused(cltune):
    write_foreign(cltune, {16: 5})
    flags = ["--problem", "conv2d", "--device", "A100"]
    assert "takes one value" in cltune.error("import", "theirs.gz", *flags, "--filter", "3,5")
    assert 'did you mean "filter"' in cltune.error("import", "theirs.gz", *flags, "--set=filtre=3")
    packed = cltune.folder / "theirs.gz"
    packed.write_bytes(packed.read_bytes()[:-20])
    assert "incomplete gzip" in cltune.error("import", "theirs.gz", *flags)
    assert not cltune.database.exists()
