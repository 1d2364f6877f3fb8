"""Several devices in one process."""

import json
import signal

import pytest

CPU = {"name": "Processor", "type": "cpu", "hardware": "host"}


def test_identical_devices_share_a_search_and_one_picks_the_winner(cltune, waiting):
    waiting.offer({}, {"slowness": 0.5}, {})
    [result] = cltune.results(*waiting.sweep)
    assert (result["config"], result["time_ms"]) == ({"A": 3, "B": 3}, 1)
    trials = waiting.jobs("trial")
    assert len(trials) == len({str(job["configs"]) for job in trials}) == waiting.size
    assert {job["device"] for job in trials} == {"card-0", "card-1", "card-2"}
    assert [job["device"] for job in waiting.jobs("confirm")] == ["card-0"]


def test_the_best_of_a_slow_twin_still_wins(cltune, waiting):
    waiting.offer({"slowness": 0.5}, {})
    problem = cltune.folder / "wait.json"
    # The second trial goes to the second device.
    starts = {"starts": [{"config": {"A": 3, "B": 3}}]}
    problem.write_text(json.dumps(json.loads(problem.read_text()) | starts))
    [result] = cltune.results(*waiting.sweep)
    [best] = [job for job in waiting.jobs("trial") if job["configs"] == [{"A": 3, "B": 3}]]
    assert (best["device"], result["config"]) == ("card-1", {"A": 3, "B": 3})


def test_different_devices_are_tuned_at_once(cltune, waiting):
    waiting.offer("First", "Second", CPU)
    results = cltune.results(*waiting.sweep, "--jobs=2")
    assert [result["device"] for result in results] == ["First", "Second", "Processor"]
    assert [result["counts"]["tried"] for result in results] == [waiting.size] * 3
    # Nothing runs beside a timing on the CPU, though the sweeps take turns.
    assert waiting.overlaps() == {frozenset(["card-0", "card-1"])}
    order = [job["device"] for job in waiting.jobs()]
    assert "host" in order[: len(order) // 2]


@pytest.mark.parametrize(
    "second", [{"name": "Second", "hardware": "card-0"}, {"name": "Second", "is_integrated": True}]
)
def test_devices_that_disturb_each_other_take_turns(cltune, waiting, second):
    waiting.offer(CPU if "is_integrated" in second else "First", second, seconds=0)
    assert "at once" not in cltune(*waiting.sweep).stderr
    kinds = [job["kind"] for job in waiting.jobs()]
    assert kinds == 2 * (["trial"] * waiting.size + ["confirm"])


@pytest.mark.parametrize("failure", ["setup", "machine"])
def test_a_broken_twin_is_left_out(cltune, waiting, failure):
    waiting.offer({"fails": failure}, {}, seconds=0.05 if failure == "machine" else 0)
    done = cltune(*waiting.sweep)
    assert done.stderr.count("going on without Twin (card-0)") == 1
    assert cltune.results("best")[0]["counts"]["ok"] == waiting.size


def test_many_broken_twins_do_not_end_the_search(cltune, waiting):
    waiting.offer(*[{"fails": "machine"}] * 4, {}, seconds=0)
    assert cltune.results(*waiting.sweep)[0]["counts"]["ok"] == waiting.size


def test_a_broken_device_does_not_stop_another_kind(cltune, waiting):
    waiting.offer({"fails": "setup"}, {"fails": "setup"}, "Other", seconds=0)
    assert "going on without" not in cltune.error(*waiting.sweep, code=1)
    assert [result["device"] for result in cltune.results("best")] == ["Other"]


def test_ctrl_c_stops_all(cltune, waiting, query, wait_until):
    waiting.offer("First", "Second", gate_after=6)
    with cltune.start(*waiting.sweep) as process:
        waiting.wait_at_gate(query, wait_until, 6)
        process.send_signal(signal.SIGINT)
        assert "at once" in process.communicate()[1]
    assert process.returncode == 130
