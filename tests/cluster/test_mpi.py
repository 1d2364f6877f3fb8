"""Sweeps under a real mpirun."""

import fcntl
import json
import os
import shutil
import signal

import numpy as np
import pytest

OUTCOMES = "SELECT config, status FROM trials ORDER BY config"


def ranks_of(launcher):
    """Their process ids, by rank."""
    with open(f"/proc/{launcher.pid}/task/{launcher.pid}/children") as children:
        return sorted(map(int, children.read().split()))


def test_ranks_store_what_one_process_does(cltune, mpirun, write_problem, query, build):
    modes = ["good", "broken", "crash", "hang", "last", "overrun"]
    sweep = ["sweep", write_problem(modes), "--strategy=exhaustive", "--timeout=1s"]
    np.save(cltune.folder / "data.npy", np.arange(3_000_001, dtype=np.float32))
    sweep += ["--input=data.npy"]
    [alone] = cltune.results(*sweep)
    expected = query(OUTCOMES)
    assert {status for _, status in expected} == {
        "ok", "build_failed", "crashed", "timed_out", "wrong"
    }  # fmt: skip
    cltune.database.unlink()

    # The other ranks start in another folder, and have no arguments; rank 0 has no device.
    (cltune.folder / "empty").mkdir()
    nothing = ["env", f"OCL_ICD_VENDORS={cltune.folder / 'empty'}"]
    others = [":", "-n", 2, "--wdir", cltune.folder / "empty", build / "cltune", "sweep"]
    cltune.prefix = ["mpirun", "-n", "1", *nothing]
    done = cltune(*sweep, "--json", *others)
    assert "through 2 ranks" in done.stderr
    assert query(OUTCOMES) == expected
    assert json.loads(done.stdout)["results"][0]["counts"] == alone["counts"]
    assert not list((cltune.folder / "empty").iterdir())


def test_ranks_share_out_devices_and_never_time_on_one_at_once(cltune, mpirun, waiting):
    waiting.offer({}, {"slowness": 0.5}, "Other")
    mpirun(4)
    twin, other = cltune.results(*waiting.sweep)
    assert (twin["config"], twin["time_ms"]) == ({"A": 3, "B": 3}, 1)
    assert (twin["counts"]["tried"], other["counts"]["tried"]) == (waiting.size, waiting.size)
    assert len({job["parent"] for job in waiting.jobs()}) == 4
    assert waiting.overlaps()
    assert all(len(devices) == 2 for devices in waiting.overlaps())
    assert sorted(job["device"] for job in waiting.jobs("confirm")) == ["card-0", "card-2"]


@pytest.mark.parametrize("victim", [0, 2])
def test_a_killed_rank_loses_no_trial(cltune, mpirun, waiting, query, wait_until, victim):
    waiting.offer({}, {}, {}, gate_after=10)
    mpirun(3)
    with cltune.start(*waiting.sweep) as process:
        waiting.wait_at_gate(query, wait_until, 10)
        os.kill(ranks_of(process)[victim], signal.SIGKILL)
        process.communicate()
    assert process.returncode != 0
    waiting.check_resumption(query, lambda: cltune.results(*waiting.sweep))


@pytest.mark.parametrize(("how", "cause"), [(signal.SIGTERM, "left"), (signal.SIGSTOP, "silent")])
def test_a_rank_that_leaves_or_freezes_hands_over_its_trials(
    cltune, mpirun, waiting, query, wait_until, how, cause
):
    waiting.offer({}, {}, gate_after=10)
    cltune.env["CLTUNE_RANK_TIMEOUT"] = "3"
    mpirun(2)
    with cltune.start(*waiting.sweep, "--json") as process:
        waiting.wait_at_gate(query, wait_until, 10)
        os.kill(ranks_of(process)[1], how)
        waiting.gate.touch()
        printed, notes = process.communicate()
    assert (process.returncode, json.loads(printed)["results"][0]["counts"]["ok"]) == (0, 30), notes
    assert "going on without Twin of rank 1" in notes
    assert cause in notes


def test_trials_are_stored_while_another_sweep_times_on_the_cpu(cltune, mpirun, waiting, build):
    waiting.offer({}, seconds=0)
    (cltune.folder / "far").mkdir()
    # Rank 0 has no device, and rank 1 has the locks of another node.
    cltune.prefix = ["mpirun", "-n", "1", "env", 'WAITING={"devices": []}']
    other = [":", "-n", 1, "env", "CLTUNE_LOCK_DIR=far", build / "cltune", "sweep"]
    with open(cltune.folder / "cltune-host.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        done = cltune(*waiting.sweep, "--set=A=3", "--json", *other)
    assert json.loads(done.stdout)["results"][0]["counts"]["ok"] == 5


def test_a_remote_device_is_metered(cltune, mpirun, write_problem, meter_flags, build):
    (cltune.folder / "empty").mkdir()
    cltune.prefix = ["mpirun", "-n", "1", "env", f"OCL_ICD_VENDORS={cltune.folder / 'empty'}"]
    others = [":", "-n", 1, build / "cltune", "sweep"]
    done = cltune("sweep", write_problem(), *meter_flags, "--json", *others)
    assert json.loads(done.stdout)["results"][0]["power_w"] == pytest.approx(20)


@pytest.mark.parametrize(
    ("flags", "message"),
    [("--budget=soon", "--budget takes"), ("--device=7", "no device"), ("--split=0,1", "one rank")],
)
def test_an_error_is_told_once(cltune, mpirun, flags, message):
    mpirun(2, "--mca", "odls_base_sigkill_timeout", "0")
    assert message in cltune.error("sweep", "conv2d", flags)


def test_the_default_binding_is_undone(cltune, mpirun):
    if len(os.sched_getaffinity(0)) < 2:
        pytest.skip("it needs two cores")
    worker = cltune.folder / "worker"
    worker.write_text("#!/bin/sh\nenv -u OMP_NUM_THREADS nproc >cores\n")
    worker.chmod(0o755)
    cltune.env["CLTUNE_WORKER"] = str(worker)
    del cltune.env["OMPI_MCA_rmaps_base_oversubscribe"]
    for flags, cores in [([], len(os.sched_getaffinity(0))), (["--bind-to", "hwthread"], 1)]:
        mpirun(1, "--mca", "odls_base_sigkill_timeout", "0", *flags)
        cltune("sweep", "conv2d", code=1)
        assert int((cltune.folder / "cores").read_text()) == cores


def test_a_build_without_mpi_says_so(cltune, build):
    shutil.copy(build / "cltune", cltune.folder)
    cltune.env |= {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "2"}
    cltune.prefix = ["sh", "-c", 'exec ./cltune "$@"']
    assert "built without MPI" in cltune.error("sweep", "conv2d")
