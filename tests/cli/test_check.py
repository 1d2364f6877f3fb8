"""`check`. Slowdowns are a hundredfold and tolerances wide, so that no machine's noise matters."""

import json

import pytest

LENIENT = "--tolerance=900%"


@pytest.fixture
def tuned(intel, write_problem):
    intel("sweep", write_problem(["slow", "good"]))
    return intel


def edit_kernel(cltune, old, new):
    path = cltune.folder / "twice.cl"
    path.write_text(path.read_text().replace(old, new))


def edit_results(cltune, **changes):
    cltune("export", "twice", "-o", "r.json")
    document = json.loads((cltune.folder / "r.json").read_text())
    document["results"][0].update(changes)
    (cltune.folder / "r.json").write_text(json.dumps(document))


def test_an_unchanged_winner_passes_and_nothing_is_stored(tuned):
    before = tuned.database.read_bytes()
    report = tuned.json("check", LENIENT)
    [result] = report["results"]
    assert (report["passed"], report["checked"], result["edited"]) == (True, 1, False)
    assert result["slowdown"] == pytest.approx(result["time_ms"] / result["stored_time_ms"])
    assert result["baseline_slowdown"] > 0
    assert tuned.database.read_bytes() == before


@pytest.mark.no_shortcuts
def test_a_winner_made_slow_is_measured_again_and_fails(tuned):
    edit_kernel(tuned, "#if MODE_IS_SLOW", "#if MODE_IS_GOOD")
    edit_kernel(tuned, "spin < 2000", "spin < 20000")
    [result] = tuned.results("check", "twice", code=1)
    assert (result["status"], result["edited"]) == ("slower", True)
    assert result["attempts"] > 1


@pytest.mark.parametrize(("mode", "status"), [("NAN", "wrong"), ("BROKEN", "failed")])
def test_a_broken_winner_fails(tuned, mode, status):
    edit_kernel(tuned, f"MODE_IS_{mode}", "MODE_IS_GOOD")
    done = tuned("check", "twice.json", code=1)
    assert status.upper() in done.stdout
    assert "edited problem with the stored config" in done.stderr


def test_a_config_that_is_no_longer_allowed_fails(tuned, write_problem):
    write_problem(groups=[8])
    assert "no longer allows" in tuned.error("check", code=1)


def test_a_results_file_of_another_driver_needs_no_kernel_files(tuned):
    edit_results(tuned, driver="0.1")
    for name in ["twice.cl", "twice.json", "results.db"]:
        (tuned.folder / name).unlink()
    done = tuned("check", "--db", "r.json", LENIENT)
    assert "the driver was 0.1" in done.stderr
    assert "edited" not in done.stderr


def test_checking_nothing_is_no_pass(tuned):
    assert "nothing was checked" in tuned.error("check", "--db", "none.db", code=1)
    edit_results(tuned, device="Elsewhere")
    [result] = tuned.results("check", "--db", "r.json", code=1)
    assert result["status"] == "skipped"
    tuned("import", "r.json")
    assert "on Elsewhere: skipped" in tuned("check", LENIENT).stderr
    assert "such as 10%" in tuned.error("check", "--tolerance=10")
    assert "--drift takes" in tuned.error("check", "--drift=some")


def test_an_edited_problem_file_cannot_hide_a_wrong_kernel(tuned, write_problem):
    case = {"length": {"default": 1000, "known_at": "run"}, "added": {"values": [1]}}
    write_problem(["slow", "good"], case=case)
    edit_kernel(tuned, "float result = 2", "float result = 3")
    assert tuned.json("check", LENIENT, code=1)["results"][0]["status"] == "wrong"
    write_problem(["slow", "good"], optons="")
    assert "optons" in tuned.error("check")
