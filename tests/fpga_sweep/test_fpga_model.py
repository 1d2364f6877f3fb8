"""`--device fpga` with no compiler and no card."""

import json

import pytest

RESOURCES = ["logic", "registers", "ram_blocks", "dsps"]
FPGA = ["conv2d", "--device", "fpga"]


def fitting(result):
    return [entry for entry in result["configs"] if entry["pruned_by"] is None]


def test_each_filter_gets_a_verified_design_that_fits_and_is_labelled_modelled(cltune):
    command = ["sweep", *FPGA, "--filter", "3,9", "--size", "640x480"]
    done = cltune(*command, "--json")
    assert 'level "model"' in done.stderr
    assert "no higher level, because" in done.stderr
    results = json.loads(done.stdout)["results"]
    for result in results:
        assert (result["device"], result["device_type"]) == ("Arria 10 GX 1150", "fpga")
        assert result["source"] == result["resources"]["source"] == "modelled"
        assert all(0 < result["resources"]["shares"][name] <= 1 for name in RESOURCES)
        assert result["time_ci_ms"][0] <= result["time_ms"] < result["time_ci_ms"][1]
        assert result["time_ms"] < result["baseline_ms"]
        assert result["fpga"]["verified_on"]
        assert result["counts"]["space"] == result["counts"]["pruned"] + result["counts"]["tried"]
    assert cltune.results("best", "--device", "fpga") == results
    assert [result["counts"]["tried"] for result in cltune.results(*command)] == [0, 0]
    assert "modelled" in cltune("best").stdout


@pytest.mark.parametrize("variant", ["ndrange", "line_buffer"])
def test_winners_of_both_variants_are_right_on_the_emulator(cltune, emulator_library, variant):
    cltune.env["CLTUNE_FPGA_EMULATOR"] = str(emulator_library.parents[2])
    command = ["sweep", *FPGA, "--filter", 5, "--precision", "fp32,fp16", "--size", "333x77"]
    for result in cltune.results(*command, "--set", f"VARIANT={variant}"):
        assert "Emulation" in result["fpga"]["verified_on"]
        assert result["counts"]["ok"] == result["counts"]["tried"]
        assert result["source"] == "modelled"


def test_a_design_is_verified_again_once_there_is_an_emulator(
    cltune, emulator_library, fpga_problem
):
    command = ["sweep", fpga_problem(widths=[1]), "--device", "fpga"]
    assert "Emulation" not in cltune.results(*command)[0]["fpga"]["verified_on"]
    cltune.env["CLTUNE_FPGA_EMULATOR"] = str(emulator_library.parents[2])
    [result] = cltune.results(*command)
    assert "Emulation" in result["fpga"]["verified_on"]
    assert result["counts"]["tried"] == 1


def test_the_emulator_is_never_measured(emulator, fpga_problem):
    [result] = emulator.results("sweep", fpga_problem(), "--device", "emulation")
    assert (result["device"], result["source"]) == ("Arria 10 GX 1150", "modelled")
    emulator.error("sweep", "twice.json")


def test_a_wrong_leader_gives_way(cltune, fpga_problem):
    [result] = cltune.results("sweep", fpga_problem(["last", "good"], [1]), "--device", "fpga")
    assert (result["config"]["MODE"], result["counts"]["wrong"]) == ("good", 1)


def test_no_design_outruns_its_dsps_or_its_memory_on_any_board(cltune):
    for board in cltune.json("devices")["boards"]:
        command = ["estimate", "conv2d", "--board", board["id"], "--filter", "3,15"]
        for result, side in zip(cltune.results(*command), [3, 15], strict=True):
            assert fitting(result)
            for entry in fitting(result):
                resources, seconds = entry["resources"], entry["time_ms"] / 1e3
                assert all(resources[name] <= board[name] for name in RESOURCES)
                assert 1920 * 1080 * 8 / seconds <= board["gb_per_s"] * 1e9
                most_products = resources["dsps"] * resources["fmax_mhz"] * 1e6 * seconds
                assert 1920 * 1080 * side * side <= 1.001 * most_products


def test_a_smaller_board_gives_a_smaller_design_and_names_what_ran_out(cltune):
    small, large = (
        cltune.results("estimate", "conv2d", "--board", board, "--filter", 9)[0]
        for board in ["cyclone", "Stratix 10"]
    )
    assert fitting(small)[0]["resources"]["dsps"] < fitting(large)[0]["resources"]["dsps"]
    assert small["counts"]["pruned"] > large["counts"]["pruned"]
    assert set(small["pruned_by"]) <= {"logic", "registers", "RAM blocks", "DSPs"}
    wide = ["--set", "VECTOR_WIDTH=8", "--set", "VARIANT=line_buffer", "--filter", 15]
    assert "% of the logic" in cltune.error("sweep", "conv2d", "--board=cyclone", *wide, code=1)


def test_the_pareto_front_is_what_nothing_beats(cltune):
    [result] = cltune.results("estimate", *FPGA, "--filter", 7)
    points = [(entry["time_ms"], entry["area"], entry["pareto"]) for entry in fitting(result)]
    front = [point for point in points if point[2]]
    assert len(front) > 2
    for time, area, on_front in points:
        is_beaten = any(other[0] < time and other[1] <= area for other in points)
        is_matched = any(other[0] <= time and other[1] <= area for other in front)
        assert is_matched
        assert not (on_front and is_beaten)
    assert "Pareto front" in cltune("estimate", *FPGA, "--filter", 7).stdout
    assert not cltune.database.exists()


def test_two_stage_tries_fewer_designs_after_the_first_case(cltune):
    command = ["sweep", *FPGA, "--filter", "3,7", "--size", "320x200", "--strategy", "two-stage"]
    first, second = cltune.results(*command)
    assert "the first stage" not in first["pruned_by"]
    assert second["pruned_by"]["the first stage"] > second["counts"]["tried"] > 0


def test_the_vendors_rules_are_enforced_for_any_problem(cltune, write_problem):
    parameters = {"MODE": ["good"], "GROUP": [24], "SIMD": [1, 3, 8, 16, 32]}
    problem = write_problem(parameters=parameters, fpga={"simd_lanes": "SIMD", "cycles": 1000})
    for board, allowed in [("arria10", {1, 8}), ("u250", {1})]:
        [result] = cltune.results("estimate", problem, "--board", board)
        assert {entry["config"]["SIMD"] for entry in fitting(result)} == allowed


def test_bad_requests_are_refused(cltune, write_problem):
    assert '"fpga" key' in cltune.error("sweep", write_problem(), "--device", "fpga")
    assert "Stratix V" in cltune.error("sweep", "conv2d", "--board", "stratix")
    assert "FPGA level" in cltune.error("sweep", "conv2d", "--fpga-level", "full")
    assert "cannot reach" in cltune.error("sweep", "conv2d", "--fpga-level", "estimate", code=1)
    assert "--device" in cltune.error("sweep", "conv2d", "--device", "cpu", "--board", "u250")
