"""Winners by objective, in the commands that read them. The meters' figures are invented."""

import csv
import io
import json
from xml.etree import ElementTree

import pytest
from report_fixtures import BEST, FRUGAL, metered, results_file, scenario, winner

ENERGY = ["--objective", "energy"]
FIELDS = ["energy_mj", "energy_range_mj", "power_w", "idle_power_w", "energy_run_ms", "edp"]
FIELDS += ["gflop_per_s_per_w", "meter", "front"]


@pytest.fixture
def stored(cltune):
    """3x3 has an energy winner, and 5x5 had no meter."""
    winners = [metered(winner("Swift GPU", 3, 1), 300, frugal_w=100), winner("Swift GPU", 5, 2)]
    return results_file(cltune.folder / "given.json", winners)


def test_best_gives_the_objective_s_winner_and_never_another(cltune, stored):
    fastest, unmetered = cltune.results("best", "--db", stored)
    assert (fastest["objective"], fastest["config"], fastest["energy_mj"]) == ("time", BEST, 300)
    assert [unmetered[name] for name in FIELDS] == [None] * len(FIELDS)

    done = cltune("best", "--db", stored, *ENERGY, "--json")
    [frugal] = json.loads(done.stdout)["results"]
    assert (frugal["objective"], frugal["config"]) == ("energy", FRUGAL)
    figures = [frugal[name] for name in ["energy_mj", "power_w", "edp", "gflop_per_s_per_w"]]
    assert figures == pytest.approx([120, 100, 144, 0.3])
    assert [point["config"] for point in frugal["front"]] == [BEST, FRUGAL]
    assert "no energy winner is stored for 1 case" in done.stderr
    assert "filter=5x5 --set precision=fp32 --device 'Swift GPU' --objective energy" in done.stderr
    assert cltune.results("best", "--db", stored, "--objective", "edp") == []


def test_tables_show_energy_only_where_there_is_a_meter(cltune, stored):
    assert "mJ" not in cltune("best", "--db", stored, "--filter", 5).stdout
    text = cltune("best", "--db", stored).stdout
    assert "GFLOP/s/W" in text
    assert "meter: NVML, 5.00 W when idle" in text
    assert "front" not in text
    lines = [line.split() for line in cltune("best", "--db", stored, *ENERGY).stdout.splitlines()]
    assert ["1.00", "300", "300", "GROUP=32"] in lines
    assert ["1.20", "120", "100", "(the", "winner)"] in lines


@pytest.mark.parametrize("form", ["json", "t4"])
@pytest.mark.parametrize("flags", [[], ENERGY])
def test_files_carry_every_objective_s_winner(cltune, stored, form, flags):
    cltune("export", "blur", "--db", stored, "--filter", 3, *flags, "-o", f"out.{form}")
    cltune("import", f"out.{form}")
    for objective in ["time", "energy"]:
        [before] = cltune.results("best", "--db", stored, "--filter", 3, "--objective", objective)
        [after] = cltune.results("best", "--objective", objective)
        assert {**after, "imported_from": None} == {**before, "imported_from": None}


def test_t4_has_energy_and_power_as_measurements(cltune, stored):
    text = cltune("export", "blur", "--db", stored, *ENERGY, "--format", "t4", "-o", "-").stdout
    [result] = [one for one in json.loads(text)["results"] if one["configuration"] == FRUGAL]
    measured = {one["name"]: (one["value"], one["unit"]) for one in result["measurements"]}
    assert (measured["energy"], measured["power"]) == ((120, "mJ"), (100, "W"))
    assert result["objectives"] == ["energy"]


def test_an_export_is_of_the_objective_or_fails(cltune, stored):
    export = ["export", "blur", "--db", stored, "-o", "-"]
    done = cltune(*export, *ENERGY, "--format", "csv")
    [row] = csv.DictReader(io.StringIO(done.stdout))
    assert (row["objective"], row["config.GROUP"], float(row["power_w"])) == ("energy", "64", 100)
    assert "no energy winner" in done.stderr
    assert "least energy" in cltune(*export, *ENERGY).stdout
    for form in ["header", "json", "csv", "t4"]:
        error = cltune.error(*export, "--objective", "edp", "--format", form, code=1)
        assert "no edp winner is stored for 2 cases" in error


def test_bad_objectives_and_meters_are_refused(cltune):
    assert "time, energy or edp" in cltune.error("best", "--objective", "joules")
    assert "nvml" in cltune.error("sweep", "conv2d", "--meter", "plug")
    assert "excludes" in cltune.error("sweep", "conv2d", "--meter", "rapl", "--meter-command", "x")
    assert "empty" in cltune.error("sweep", "conv2d", "--meter-command", " ")
    for command in ["sweep", "best"]:
        assert "does not go with a model" in cltune.error(command, "net.onnx", *ENERGY)
    assert "--objective" in cltune.error("estimate", "conv2d", *ENERGY)
    cltune.env["CLTUNE_METER"] = "plug"
    assert "nvml" in cltune.error("sweep", "conv2d")


def test_a_results_file_with_impossible_energy_is_refused(cltune):
    negative = metered(winner("Swift GPU", 3, 1), -1)
    twice = metered(winner("Swift GPU", 3, 1), 300, frugal_w=100)
    twice["other_winners"] *= 2
    bare = winner("Swift GPU", 3, 1, objective="energy")
    for one, words in [(negative, "below 0"), (twice, "same objective"), (bare, "energy_summary")]:
        assert words in cltune.error("import", results_file(cltune.folder / "bad.json", [one]))


def test_run_and_check_use_the_objective_s_winner(intel, repository):
    problem = repository / "examples/saxpy.json"
    [fastest] = intel.results("sweep", problem, "--budget", 2, "--set", "length=64")
    run = ["run", problem, "--input", "x=1,2", "--input", "y=3,4", "-o", "out.npy", *ENERGY]
    assert "so the fastest config is used" in intel(*run).stderr

    file = intel.folder / "tuned.json"
    intel("export", problem, "--trials", "all", "-o", file)
    document = json.loads(file.read_text())
    [result] = document["results"]
    other = next(one for one in result["trials"] if one["config"] != fastest["config"])
    point = {"config": other["config"], "power_w": 1, "run_ms": 1}
    summary = {"meter": "command", "is_shared": True, "idle_w": None, "low_mj": 1, "high_mj": 1}
    frugal = {**result, "objective": "energy", "config": other["config"], "winner_trial": other}
    frugal["energy_summary"] = {**summary, "winner": point, "points": [point]}
    frugal["time_ci_ms"] = [0, 1e6]
    result["other_winners"] = [frugal]
    file.write_text(json.dumps(document))
    intel("import", file)

    ran = intel.json(*run)
    assert (ran["objective"], ran["config"]) == ("energy", other["config"])
    [checked] = intel.results("check", *ENERGY)
    assert (checked["objective"], checked["config"]) == ("energy", other["config"])
    assert "no edp winner" in intel.error("check", "--objective", "edp", code=1)


def test_a_report_ranks_energy_winners_and_names_the_meters(cltune):
    report = ["report", "--db", scenario(cltune, "meters"), "-o"]
    document = json.loads(cltune(*report, "-", "--format", "json").stdout)
    [comparison] = document["comparisons"]
    small, large = [row["frugal"]["text"] for row in comparison["rows"]]
    assert small.startswith("Swift GPU is the most frugal at 120 mJ")
    assert "energy winner on Swift GPU, and of the fastest config on Plain CPU" in small
    assert large.startswith("Plain CPU is the most frugal at 480 mJ")
    caveats = " ".join(comparison["caveats"])
    assert "NVML (the card) on Swift GPU; by RAPL package-0 (the CPU package)" in caveats
    assert "cover different things" in caveats
    assert "Old GPU that had no meter" in caveats

    row = next(csv.DictReader(io.StringIO(cltune(*report, "-", "--format", "csv").stdout)))
    names = ["energy_mj", "power_w", "gflop_per_s_per_w", "energy_winner.energy_mj"]
    assert [float(row[name]) for name in names] == pytest.approx([300, 300, 0.12, 120])

    cltune(*report, "r.md")
    text = (cltune.folder / "r.md").read_text()
    assert "| 300 | 300 | 0.120 |" in text
    assert "| 1.20 | 120 | 100 | 0.300 |" in text
    assert "(r-energy-1.svg)" in text
    chart = ElementTree.parse(cltune.folder / "r-energy-1.svg").getroot()
    assert chart[0].text == "Energy against time at 3x3 on Swift GPU"
