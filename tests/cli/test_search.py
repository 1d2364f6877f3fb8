import json

import pytest


def test_a_space_too_large_to_list_is_searched(cltune, write_problem):
    parameters = {"MODE": ["good"], "GROUP": [16], **{f"P{i}": "range(10)" for i in range(15)}}
    problem = write_problem(parameters=parameters, constraints=["P3 < P11"])
    [estimate] = cltune.results("estimate", problem)
    assert estimate["counts"]["estimated"]
    assert estimate["counts"]["space"] == pytest.approx(0.45e15, rel=0.02)
    [result] = cltune.results("sweep", problem, "--budget", 4)
    assert result["counts"]["ok"] == 4
    assert result["config"]["P3"] < result["config"]["P11"]
    assert "too many" in cltune.error("sweep", problem, "--strategy", "exhaustive")


def test_other_cases_guide_a_search_unless_it_is_fresh(cltune, write_problem):
    """One mode in twelve is fast, and nothing but a trial tells which."""
    problem = write_problem([*(f"slow{i}" for i in range(9)), "good", "slow9", "slow10"])
    source = cltune.folder / "twice.cl"
    source.write_text(source.read_text().replace("#if MODE_IS_SLOW", "#if !MODE_IS_GOOD"))
    cltune("sweep", problem, "--strategy", "exhaustive")
    later = ["sweep", problem, "--set", "length=900,1100,1300", "--budget", 2, "--jobs", 1]
    assert [result["config"]["MODE"] for result in cltune.results(*later)] == ["good"] * 3
    [fresh] = cltune.results("sweep", problem, "--set", "length=800", "--fresh", *later[4:])
    assert fresh["config"]["MODE"] != "good"


def test_with_no_budget_a_search_ends_and_stays_ended(intel, write_problem):
    problem = write_problem(groups=range(1, 500))
    [first] = intel.results("sweep", problem, "--jobs", 2)
    assert 40 <= first["counts"]["tried"] < 499
    assert intel.results("sweep", problem, "--jobs", 2)[0]["counts"]["tried"] == 0


def test_an_audit_finds_the_winner_that_pruning_lost(cltune, write_problem):
    """The mode that is fast for the first length is slow for the second."""
    problem = write_problem(["slow", "good"])
    source = cltune.folder / "twice.cl"
    source.write_text(
        source.read_text()
        .replace("#if MODE_IS_SLOW", "#if MODE_IS_SLOW || MODE_IS_GOOD")
        .replace("spin < 2000", "spin < (length % 2 == IS_SLOW ? 4000 : 0)")
    )
    description = json.loads((cltune.folder / problem).read_text())
    description["derived"] = {"IS_SLOW": "MODE == 'slow'"}
    (cltune.folder / problem).write_text(json.dumps(description))

    command = ["sweep", problem, "--set", "length=1001,1000", "--strategy", "two-stage", "--audit"]
    first, second = cltune.results(*command)
    assert (first["config"]["MODE"], first["audit"]["configs"]) == ("good", 0)
    assert second["audit"]["by_reason"]["the first stage"]["configs"] == 1
    assert second["audit"]["cost"] > 1
    assert second["config"]["MODE"] == "slow"


def test_a_preset_narrows_the_space_and_flags_win_over_it(cltune):
    command = ["estimate", "conv2d", "--preset", "jin-finkel"]
    assert len(cltune.results(*command)) == 14
    [narrow] = cltune.results(*command, "--filter", 3, "--precision", "fp32")
    # Six block widths, six heights and five vector widths.
    assert narrow["counts"]["space"] == 180
    assert 'did you mean "jin-finkel"' in cltune.error("sweep", "conv2d", "--preset", "jin-finkle")
