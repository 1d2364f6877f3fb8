"""Sweeps on the real Slurm of scripts/local-slurm, and never on any other."""

import json
import os
import re
import signal
import subprocess

import pytest

pytestmark = pytest.mark.skipif(
    os.environ.get("CLTUNE_LOCAL_SLURM") != "1", reason="it needs scripts/local-slurm, as root"
)


def slurm(*words, **options):
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


def queue(fields="%i"):
    return slurm("squeue", "--noheader", "--sort=i", f"--format={fields}").splitlines()


@pytest.fixture(autouse=True)
def empty_queue():
    yield
    slurm("scancel", "--me")


@pytest.fixture
def sweep(fpga_problem, compiler):
    # A path that a careless script would take apart.
    cache = ["--compile-cache", "it's a $cache; 100%j"]
    return [
        "sweep",
        fpga_problem(widths=(2, 4, 8)),
        "--launcher=slurm",
        "--jobs=4",
        "--yes",
        *cache,
    ]


@pytest.fixture
def submit(cltune, build, repository):
    """Runs one of the docs' job scripts on this cluster's one node."""

    def run(script, *arguments, flags=()):
        command = ["sbatch", "--parsable", "--nodes=1", "--output=job.out", *flags]
        environment = cltune.env | {"PATH": f"{build}:{cltune.env['PATH']}"}
        path = repository / "examples/cluster" / script
        return slurm(*command, path, *arguments, cwd=cltune.folder, env=environment).strip()

    return run


def test_compiles_are_jobs_that_a_later_sweep_picks_up(cltune, compiler, sweep, wait_until):
    compiler.behave("wait")
    options = ["--sbatch-option=--comment=two words", "--sbatch-option=-c 2"]
    limits = ["--compile-memory=3", "--build-timeout=2h"]
    notes = cltune(*sweep, *options, *limits, "--detach").stderr
    assert queue("%m %l %k %c") == ["3G 2:00:00 two words 2"] * 3
    assert sorted(re.search("scancel (.*)", notes)[1].split()) == sorted(queue())
    assert cltune.results("best")[0]["fpga"]["level"] == "estimate"

    wait_until(lambda: len(compiler.full_compiles()) == 3)
    for how in (signal.SIGINT, signal.SIGKILL):
        # Neither consent nor the launcher is needed to wait for them.
        with cltune.start(*sweep[:2], "--device=fpga", *sweep[-2:]) as process:
            assert any("full compiles for" in line for line in process.stderr)
            process.send_signal(how)
            assert ("scancel" in process.stderr.read()) == (how == signal.SIGINT)
        assert len(queue()) == 3

    compiler.go.touch()
    [result] = cltune.results(*sweep)
    assert (result["fpga"]["designs"]["compiled"], result["config"]["VECTOR_WIDTH"]) == (3, 8)
    assert sorted(compiler.full_compiles()) == [2, 4, 8]


def test_a_lost_job_is_tried_three_times(cltune, compiler, sweep, wait_until, query):
    compiler.behave("wait", VECTOR_WIDTH=[8])
    with cltune.start(*sweep, "--max-compiles=2") as process:
        for attempt in (1, 2, 3):
            wait_until(lambda n=attempt: compiler.full_compiles().count(8) == n)
            wait_until(lambda: len(queue()) == 1)
            slurm("scancel", *queue())
        notes = process.communicate()[1]
    assert (process.returncode, queue()) == (1, [])
    assert "failed 3 times" in notes
    assert query("SELECT DISTINCT status FROM trials") == [("ok",)]
    compiler.go.touch()
    assert cltune.results(*sweep, "--max-compiles=2")[0]["config"]["VECTOR_WIDTH"] == 8
    assert sorted(compiler.full_compiles()) == [4, 8, 8, 8, 8]


def test_a_compile_that_fails_or_overruns_is_the_designs_fault(cltune, compiler, sweep):
    rules = [("hang", 8), ("crash", 4)]
    cltune.env["STANDIN_RULES"] = json.dumps(
        [{"stage": "full", "do": do, "defines": {"VECTOR_WIDTH": [width]}} for do, width in rules]
    )
    [result] = cltune.results(*sweep, "--build-timeout=4s")
    assert (result["counts"]["timed_out"], result["counts"]["build_failed"]) == (1, 1)
    assert sorted(compiler.full_compiles()) == [2, 4, 8]


def test_a_time_budget_leaves_jobs_that_wait(cltune, sweep):
    notes = cltune(*sweep, "--sbatch-option=--partition=closed", "--budget=1s").stderr
    assert notes.count("(pending: PartitionDown)") == len(queue()) == 3
    assert notes.count("will not start a compile as things are") == 1


def test_what_was_cancelled_meanwhile_needs_consent_again(cltune, compiler, sweep, wait_until):
    compiler.behave("wait")
    one = [word for word in sweep if word != "--jobs=4"] + ["--jobs=1", "--budget=2"]
    assert "1 further compile not queued" in cltune(*one, "--max-compiles=2", "--detach").stderr
    wait_until(compiler.full_compiles)
    slurm("scancel", *queue())
    wait_until(lambda: not queue())
    for launcher in ("slurm", "local"):
        words = [*sweep[:2], *sweep[-2:], "--device=fpga", "--budget=2", f"--launcher={launcher}"]
        assert "ended as CANCELLED" in cltune(*words).stderr
        assert (queue(), compiler.full_compiles()) == ([], [8])


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--sbatch-option=--partition=absent", "invalid partition"),
        ("--compile-memory=100000", "Memory specification"),
        ("--sbatch-option=-Jmine", "by their names"),
        ("--sbatch-option=fpga", "one option of sbatch"),
        ("--device=cpu", "srun --mpi=pmix"),
    ],
)
def test_what_sbatch_cannot_take_is_explained(cltune, sweep, flags, message):
    assert message in cltune.error(*sweep, flags)
    assert not list(cltune.folder.glob("*cache*/work/*"))


def test_a_cancelled_job_of_ranks_resumes(cltune, mpirun, waiting, submit, query, wait_until):
    waiting.offer({}, {}, {}, gate_after=10)
    ranks = ["--ntasks-per-node=3"]
    job = submit("ranks.sbatch", *waiting.sweep[1:], "--jobs=1", flags=ranks)
    waiting.wait_at_gate(query, wait_until, 10)
    slurm("scancel", job)
    wait_until(lambda: not queue())
    assert "through 3 ranks" in (cltune.folder / "job.out").read_text()

    def resume():
        submit("mpirun.sbatch", *waiting.sweep[1:], "--jobs=1", flags=ranks)
        wait_until(lambda: not queue())
        return cltune.results("best")

    waiting.check_resumption(query, resume)


def test_srun_without_mpi_says_what_to_add(cltune):
    cltune.prefix = ["srun", "--ntasks=2"]
    assert "--mpi=pmix" in cltune.error("sweep", "conv2d")


def test_a_job_can_look_after_the_compiles(cltune, compiler, fpga_problem, submit, wait_until):
    submit("fpga.sbatch", fpga_problem(widths=(8,)))
    wait_until(lambda: not queue())
    assert cltune.results("best")[0]["fpga"]["level"] == "compile"
