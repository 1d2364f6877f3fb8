import json
import os
import pty
import signal
import sqlite3
from pathlib import Path

import pytest

pytestmark = pytest.mark.no_shortcuts

STATUSES = ["ok", "wrong", "build_failed", "launch_failed", "crashed", "timed_out"]


def children_of(process):
    children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
    return [int(child) for child in children.read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def trial_count(query):
    try:
        return query("SELECT count(*) FROM trials")[0][0]
    except sqlite3.OperationalError:
        return 0


def test_a_sweep_stores_its_winners_and_the_next_reuses_them(cltune):
    command = ["sweep", "conv2d", "--filter", "3,2x5", "--size", "320x200", "--budget", 4]
    first = cltune.results(*command)
    assert [result["case"]["filter"] for result in first] == ["3x3", "2x5"]
    for result in first:
        counts = result["counts"]
        assert (counts["tried"], counts["reused"], counts["ok"]) == (4, 0, 4)
        assert 0 < result["time_ci_ms"][0] <= result["time_ms"] <= result["time_ci_ms"][1]
        assert (result["source"], result["device_type"]) == ("measured", "cpu")
        baseline = result["baseline_config"]
        assert (baseline["BLOCK_X"], baseline["BLOCK_Y"], baseline["VECTOR_WIDTH"]) == (32, 32, 2)
        assert baseline["STAGING"] == "local"

    for before, after in zip(first, cltune.results(*command), strict=True):
        assert (after["counts"]["tried"], after["counts"]["reused"]) == (0, 4)
        assert (after["config"], after["time_ms"]) == (before["config"], before["time_ms"])
    assert cltune.results("best", "conv2d", "--filter", 3) == first[:1]
    assert cltune.results("best", "--device", "gpu") == []
    table = cltune("best").stdout
    assert all(heading in table for heading in ["GB/s", "GFLOP/s", "speed-up", "of limit"])


def test_each_kind_of_failure_is_recorded_and_never_wins(cltune, write_problem, query):
    expected = {
        "slow": ("ok", ""),
        "good": ("ok", ""),
        "broken": ("build_failed", "twice.cl:14"),
        "crash": ("crashed", "Segmentation fault"),
        "hang": ("timed_out", "longer than 1 s"),
        "endless_build": ("timed_out", "the build took longer than 8 s"),
        "overrun": ("wrong", 'past the end of "output"'),
        "unwritten": ("wrong", "output[999] is never written"),
        "nan": ("wrong", "output[7] is nan"),
        "last": ("wrong", "(1 of 1000 elements differ)"),
        "clobber": ("wrong", "changes its input"),
    }
    command = ["sweep", write_problem(expected), "--build-timeout", "8s", "--timeout", "1s"]
    [result] = cltune.results(*command)
    assert result["config"]["MODE"] == "good"
    assert sum(result["counts"][status] for status in STATUSES) == len(expected)
    for config, status, message in query("SELECT config, status, message FROM trials"):
        wanted_status, words = expected[json.loads(config)["MODE"]]
        assert status == wanted_status
        assert words in message

    assert cltune.results(*command)[0]["counts"]["tried"] == 0
    assert cltune.results(*command[:4], "--timeout", "1.1s")[0]["counts"]["tried"] == 1
    narrowed = [*command, "--set", "MODE=good,crash"]
    assert cltune.results(*narrowed, "--retry-failed")[0]["counts"]["tried"] == 1
    assert cltune.results(*narrowed, "--fresh")[0]["counts"]["tried"] == 2


def test_when_nothing_works_the_cause_is_shown(cltune, write_problem):
    message = cltune.error(
        "sweep",
        write_problem(
            ["nan", "broken", "last"], [8, 16], constraints=["MODE == 'broken' or GROUP == 8"]
        ),
        code=1,
    )
    assert "2 of 4 failed to build" in message
    assert "twice.cl:14" in message
    assert "all are wrong alike" in cltune.error("sweep", write_problem(["last"], [8, 16]), code=1)
    assert "the device allows" in cltune.error("sweep", write_problem(groups=[1 << 19]), code=1)
    launch = {"kernel": "refernce", "global": 1, "arguments": []}
    message = cltune.error("sweep", write_problem(reference={"launches": launch}), code=1)
    assert 'did you mean "reference"' in message


@pytest.mark.parametrize("factor", [0, -1, 42, 1 / 42])
def test_impossible_event_times_are_never_stored(cltune, write_problem, query, build, factor):
    cltune.env.update(LD_PRELOAD=str(build / "libclock_shim.so"), EVENT_TIME_FACTOR=str(factor))
    [result] = cltune.results("sweep", write_problem(["slow"]))
    assert result["time_ms"] > 0
    assert query("SELECT value FROM observations WHERE metric = 'host_clock'") == [(1,)]


def test_each_device_times_the_others_winner(cltune, intel, intel_library, write_problem, query):
    intel.register("libpocl.so.2", intel_library)
    groups = "device.runtime == 'pocl' ? [8] : [16, 32]"
    problem = write_problem(parameters={"MODE": ["good"], "GROUP": groups})
    for _ in range(2):
        assert len(cltune.results("sweep", problem)) == 2
        assert query("SELECT value FROM observations WHERE stage = 'guest'") == [(0,), (0,)]


def test_a_narrowed_or_short_sweep_does_not_replace_a_better_winner(cltune, write_problem):
    problem = write_problem(["good", "slow"])
    cltune("sweep", problem)
    [narrowed] = cltune.results("sweep", problem, "--set", "MODE=slow")
    assert (narrowed["config"]["MODE"], narrowed["counts"]["space"]) == ("slow", 1)
    assert narrowed["baseline_config"]["MODE"] == "good"
    assert cltune.results("best")[0]["config"]["MODE"] == "good"
    cltune("sweep", write_problem(["slow", "good"]), "--fresh", "--budget", 1)
    assert cltune.results("best")[0]["config"]["MODE"] == "good"


def test_editing_the_kernel_makes_results_stale_and_widening_the_space_does_not(
    cltune, write_problem
):
    cltune("sweep", write_problem())
    [wider] = cltune.results("sweep", write_problem(groups=[16, 32]))
    assert (wider["counts"]["tried"], wider["counts"]["reused"]) == (1, 1)
    with (cltune.folder / "twice.cl").open("a") as kernel:
        kernel.write("// edited\n")
    assert "1 stale result" in cltune("best").stderr
    assert cltune.results("sweep", "twice.json")[0]["counts"]["reused"] == 0
    (cltune.folder / "twice.json").unlink()
    assert len(cltune.results("best", "twice")) == 1


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_an_interrupted_sweep_keeps_its_trials_and_leaves_no_worker(
    cltune, write_problem, query, wait_until, how, code
):
    problem = write_problem(groups=range(1, 400))
    with cltune.start("sweep", problem, "--strategy", "exhaustive") as process:
        wait_until(lambda: trial_count(query) >= 3)
        workers = children_of(process)
        process.send_signal(how)
        process.communicate()
    assert process.returncode == code
    assert workers
    wait_until(lambda: not any(map(is_running, workers)))

    [[stored]] = query("SELECT count(*) FROM trials")
    assert cltune.results("best")[0]["time_ci_ms"] is None
    [resumed] = cltune.results("sweep", problem, "--budget", stored + 1)
    assert (resumed["counts"]["tried"], resumed["counts"]["reused"]) == (1, stored)


def test_a_killed_worker_is_not_the_fault_of_its_config(cltune, write_problem, query, wait_until):
    with cltune.start("sweep", write_problem(groups=range(401, 409)), "--json") as process:
        wait_until(lambda: trial_count(query) >= 1)
        os.kill(children_of(process)[0], signal.SIGKILL)
        [result] = json.loads(process.communicate()[0])["results"]
    assert result["counts"]["ok"] == 8


def test_a_time_budget_ends_a_sweep_with_a_winner(cltune, write_problem):
    [result] = cltune.results("sweep", write_problem(groups=range(1, 4000)), "--budget", "3s")
    assert 0 < result["counts"]["tried"] < 3999
    assert result["time_ci_ms"] is not None


def test_progress_is_a_bar_on_a_terminal_and_plain_lines_elsewhere(cltune, write_problem):
    assert "\r" not in cltune("sweep", write_problem()).stderr
    cltune.env["TERM"] = "xterm"
    ours, theirs = pty.openpty()
    with cltune.start("sweep", write_problem(groups=range(500, 508)), stderr=theirs) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError, match="Input/output"):  # noqa: PT012
            while True:
                shown += os.read(ours, 4096)
    os.close(ours)
    assert process.returncode == 0
    assert all(part in shown for part in [b"\r[#", b"best ", b" left"])


def test_fp16_says_where_it_is_storage_only(cltune):
    command = ["sweep", "conv2d", "--filter", 3, "--size", 64, "--precision", "half", "--budget", 1]
    assert "fp16 is storage only" in cltune(*command).stderr
    assert cltune.results("best")[0]["arithmetic"] == "fp32"


def test_fp16_is_arithmetic_where_the_device_has_it(intel):
    command = ["sweep", "conv2d", "--filter", 15, "--size", 64, "--precision", "fp16"]
    [result] = intel.results(*command, "--budget", 4)
    assert (result["arithmetic"], result["counts"]["ok"]) == ("fp16", 4)


def test_the_baseline_is_the_nearest_that_a_small_device_allows(oclgrind, write_problem):
    oclgrind.prefix += ["--max-wgsize", "64"]
    problem = write_problem(groups=[32, 64, 128], baseline={"GROUP": 128})
    [result] = oclgrind.results("sweep", problem)
    assert result["baseline_config"]["GROUP"] == 64
    assert (result["counts"]["pruned"], result["counts"]["ok"]) == (1, 2)


def test_two_stage_keeps_later_cases_to_what_was_fast_in_the_first(cltune, write_problem):
    problem = write_problem(["good", "slow"])
    first, second = cltune.results(
        "sweep", problem, "--set=length=999,1001", "--strategy=two-stage"
    )
    assert (first["counts"]["tried"], second["counts"]["tried"]) == (2, 1)
    assert second["pruned_by"] == {"the first stage": 1}


def test_stated_rates_replace_the_probes_and_are_not_stored(cltune, write_problem, query):
    command = ["sweep", write_problem(work={"flops": "4000 * length"}), "--fresh"]
    # 8000 bytes and 4 million operations.
    for rates, limit_ms in [("2,4000", 0.004), ("2,400", 0.01)]:
        cltune.env["CLTUNE_RATES"] = rates
        [result] = cltune.results(*command)
        assert result["share_of_limit"] * result["time_ms"] == pytest.approx(limit_ms)
    assert query("SELECT count(*) FROM target_facts") == [(0,)]
    del cltune.env["CLTUNE_RATES"]
    assert cltune.results(*command)[0]["share_of_limit"] > 0
    assert query("SELECT count(*) FROM target_facts") == [(2,)]


def test_the_shortest_confirmation_still_gives_an_interval(cltune, write_problem):
    cltune.env["CLTUNE_CONFIRM_MS"] = "0"
    [result] = cltune.results("sweep", write_problem())
    assert 0 < result["time_ci_ms"][0] <= result["time_ms"] <= result["time_ci_ms"][1]


@pytest.mark.parametrize(
    "setting", ["RATES=50", "RATES=0,1", "RATES=1,inf", "CONFIRM_MS=1s", "CONFIRM_MS=5001"]
)
def test_a_bad_variable_is_named(cltune, write_problem, setting):
    name, value = f"CLTUNE_{setting}".split("=")
    cltune.env[name] = value
    assert f"{name} takes" in cltune.error("sweep", write_problem())
