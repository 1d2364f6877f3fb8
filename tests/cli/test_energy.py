"""Sweeps under a stand-in meter that sees which config is running."""

import json
import shlex
import sys

import pytest
from meter_fixtures import steady_meter

# The meter sees the hot config run by what the worker prints.
SOURCE = """\
kernel void draw(global int* output) {
#ifdef MODE_IS_COOL
  for (volatile int spin = 0; spin < 3000000; ++spin) {}
#else
  printf("hot\\n");
#endif
  output[0] = 1;
}
"""
METER = """\
import os, time
output = open("printed.log", "rb")
output.seek(0, os.SEEK_END)
while True:
    print("9000 W" if b"hot" in output.read() else "1 mW", flush=True)
    time.sleep(0.004)
"""


@pytest.fixture
def drawing(cltune):
    """A sweep in which the slow config takes far less energy."""
    problem = {
        "source": "draw.cl",
        "parameters": {"MODE": ["hot", "cool"]},
        "buffers": {
            "output": {"role": "output", "type": "i32", "shape": 1, "expected": {"constant": 1}}
        },
        "launches": {"kernel": "draw", "global": 1, "arguments": ["output"]},
    }
    (cltune.folder / "draw.cl").write_text(SOURCE)
    (cltune.folder / "draw.json").write_text(json.dumps(problem))
    cltune.env["CLTUNE_SHOW_WORKERS"] = "1"
    cltune.env["CLTUNE_METER_LAG_MS"] = "100"
    cltune.prefix = ["sh", "-c", 'exec "$@" 2>>printed.log', "sh"]
    meter = f"exec {shlex.join([sys.executable, '-c', METER])}"
    return ["sweep", "draw.json", "--meter-command", meter]


def test_each_objective_keeps_its_own_winner(cltune, drawing, query):
    # So slow a config is metered only as the stored winner.
    cltune(*drawing, "--objective", "energy", "--set", "MODE=cool")
    [frugal] = cltune.results(*drawing, "--objective", "energy")
    assert (frugal["objective"], frugal["config"]["MODE"]) == ("energy", "cool")
    assert [point["config"]["MODE"] for point in frugal["front"]] == ["hot", "cool"]
    [fastest] = cltune.results("best")
    assert fastest["config"]["MODE"] == "hot"
    assert fastest["energy_mj"] > frugal["energy_mj"]

    # The first sweep after a change of winner confirms it once more.
    cltune(*drawing, "--objective", "energy")
    observed = query("SELECT count(*) FROM observations")
    [again] = cltune.results(*drawing, "--objective", "energy")
    assert (again["energy_mj"], again["counts"]["tried"]) == (frugal["energy_mj"], 0)
    assert query("SELECT count(*) FROM observations") == observed


def test_a_winner_is_metered_once_there_is_a_meter_and_again_under_another(cltune, write_problem):
    sweep = ["sweep", write_problem(), "--meter-command"]
    [plain] = cltune.results(*sweep[:2], "--meter", "none")
    assert plain["energy_mj"] is None
    for watts in (30, 20, 30):
        [result] = cltune.results(*sweep, steady_meter(watts))
        assert (result["time_ms"], result["counts"]["tried"]) == (plain["time_ms"], 0)
        assert [result["power_w"], result["idle_power_w"]] == pytest.approx([watts, watts])
        assert result["energy_mj"] == pytest.approx(watts * result["energy_run_ms"])
    assert cltune.results("best")[0]["power_w"] == pytest.approx(30)


def test_the_budget_covers_the_search_for_energy(cltune, write_problem, meter_flags, query):
    sweep = ["sweep", write_problem(groups=[1, 2, 4, 8, 16, 32]), "--budget", 4, *meter_flags]
    [result] = cltune.results(*sweep, "--objective", "edp")
    assert [(result["counts"]["tried"],)] == query("SELECT count(*) FROM trials")
    assert result["counts"]["tried"] <= 4


def test_without_a_meter_an_energy_sweep_stops_before_any_work(cltune, write_problem, query):
    cltune.env["CLTUNE_SYSFS"] = str(cltune.folder)
    message = cltune.error("sweep", write_problem(), "--objective", "energy")
    assert "needs an energy meter" in message
    assert "--meter-command" in message
    assert query("SELECT count(*) FROM trials") == [(0,)]


def test_a_meter_that_fails_costs_no_trial_and_gives_no_figure(cltune, write_problem, query):
    in_worker = 'test "$(cat /proc/$PPID/comm)" = cltune-worker'
    sweep = ["sweep", write_problem(), "--meter-command", f"{in_worker} && exit 3; echo 5"]
    done = cltune(*sweep, "--json")
    assert "energy is not measured" in done.stderr
    assert json.loads(done.stdout)["results"][0]["energy_mj"] is None
    assert "the meter of" in cltune.error(*sweep, "--objective", "energy", code=1)
    assert query("SELECT status FROM trials") == [("ok",)]


def test_reference_runs_are_no_trials(cltune, write_problem, query):
    sweep = ["sweep", write_problem(groups=[4, 8, 16]), "--heat-check"]
    assert "--heat-check takes a time" in cltune.error(*sweep, "often")
    [result] = cltune.results(*sweep, "1ms", "--budget", "5s")
    assert result["counts"]["tried"] == 3
    assert query("SELECT count(*) FROM trials WHERE NOT replaced") == [(3,)]
