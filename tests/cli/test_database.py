"""The database under kills, rivals, a full disk and damage."""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest


def processes_in(folder):
    """The state of each live process that was started in the folder, by its id."""
    found = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if (entry / "cwd").readlink() == folder:
                found[int(entry.name)] = (entry / "stat").read_text().rpartition(") ")[2][0]
    return found


def stored_trials(database):
    """Read from a copy, so that a hot journal is left for cltune to deal with."""
    copy = database.with_name("copy.db")
    for suffix in ["", "-journal"]:
        Path(f"{copy}{suffix}").unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.copy(f"{database}{suffix}", f"{copy}{suffix}")
    with closing(sqlite3.connect(copy)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if connection.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
            return []
        assert not connection.execute(
            "SELECT 1 FROM trials WHERE id NOT IN (SELECT trial_id FROM observations)"
        ).fetchall()
        return connection.execute("SELECT id, config, time_ms FROM trials ORDER BY id").fetchall()


def stop_workers(folder, tuner, wait_until):
    """As the tuner does to those that build while another measures."""
    os.kill(tuner, signal.SIGSTOP)
    wait_until(lambda: processes_in(folder)[tuner] == "T")
    for worker in processes_in(folder):
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGSTOP)
    wait_until(lambda: set(processes_in(folder).values()) == {"T"})


def in_namespace(cltune, *prefix):
    """Runs cltune through `unshare`, which needs no privilege where it is allowed at all."""
    command = ["unshare", *prefix]
    if (
        not shutil.which("unshare")
        or subprocess.run([*command, "true"], cwd=cltune.folder).returncode
    ):
        pytest.skip("user namespaces are not allowed here")
    cltune.prefix = command


def drop_privilege(cltune):
    if os.geteuid() == 0:
        in_namespace(cltune, "--user")


def test_kills_lose_no_trial_and_leave_nothing_behind(intel, write_problem, wait_until):
    cltune = intel
    scratch = cltune.folder / "tmp"
    scratch.mkdir()
    cltune.env.update(TMPDIR=str(scratch))
    command = ["sweep", write_problem(groups=range(1, 901)), "--jobs", 2, "--strategy", "random"]
    journal = Path(f"{cltune.database}-journal")
    chance = random.Random(1)
    kept = []
    for kill in range(100 if os.environ.get("CLTUNE_THOROUGH") == "1" else 30):
        with cltune.start(*command, "--budget", 900, "--seed", kill) as process:
            # One kill in five waits for progress, however slow the machine is.
            if kill % 5 == 4:
                wait_until(lambda known=kept: trial_count(cltune.database) > len(known))
            deadline = time.monotonic() + chance.uniform(0, 0.25)
            while time.monotonic() < deadline and not (kill % 3 == 0 and journal.exists()):
                time.sleep(0.0002)
            if kill % 10 == 4:
                stop_workers(cltune.folder, process.pid, wait_until)
            process.kill()
        assert process.returncode == -signal.SIGKILL
        wait_until(lambda: not processes_in(cltune.folder))
        trials = stored_trials(cltune.database)
        assert trials[: len(kept)] == kept
        assert len({config for _, config, _ in trials}) == len(trials)
        kept = trials
        shown = [result["counts"]["tried"] for result in cltune.results("best")]
        assert shown == ([len(kept)] if kept else [])

    [resumed] = cltune.results(*command, "--budget", len(kept) + 1)
    assert (resumed["counts"]["tried"], resumed["counts"]["reused"]) == (1, len(kept))
    assert list(scratch.iterdir()) == []
    assert list(cltune.folder.glob("results.db*")) == [cltune.database]


def test_a_kill_leaves_no_child_of_the_compiler(cltune, write_problem, wait_until):
    # PoCL starts a linker for each kernel that is not in its cache.
    cltune.env["POCL_CACHE_DIR"] = str(cltune.folder / "cold")
    with cltune.start("sweep", write_problem(groups=range(1, 9)), "--jobs", 1) as process:
        while process.poll() is None and not has_linker(cltune.folder):
            time.sleep(0.002)
        process.kill()
    if process.returncode == 0:
        pytest.skip("this PoCL starts no linker")
    wait_until(lambda: not processes_in(cltune.folder))


def has_linker(folder):
    with suppress(OSError):
        names = [Path(f"/proc/{pid}/comm").read_text() for pid in processes_in(folder)]
        return any(not name.startswith(("cltune", "python")) for name in names)
    return False


def trial_count(database):
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(database)) as connection:
        return connection.execute("SELECT count(*) FROM trials").fetchone()[0]
    return 0


def test_a_hot_journal_stops_no_reader(cltune, write_problem):
    expected = cltune.results("sweep", write_problem())
    script = (
        "import os, sqlite3; writer = sqlite3.connect('results.db'); "
        "writer.executescript('PRAGMA cache_size = 1; BEGIN; DELETE FROM winners; "
        "UPDATE sources SET text = zeroblob(900000)'); os._exit(0)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=cltune.folder, check=True)
    files = [cltune.database, Path(f"{cltune.database}-journal")]
    before = [file.read_bytes() for file in files]
    assert len(before[0]) > 500000

    cltune("import", cltune.database, "--db", "other.db")
    assert cltune.results("best", "--db", "other.db")[0]["time_ms"] == expected[0]["time_ms"]
    assert [file.read_bytes() for file in files] == before
    assert cltune.results("best") == expected

    for file, contents in zip(files, before, strict=True):
        file.write_bytes(contents)
        file.chmod(0o444)
    drop_privilege(cltune)
    assert cltune.results("best") == expected
    assert [file.read_bytes() for file in files] == before


@pytest.mark.no_shortcuts
def test_four_sweeps_share_one_new_database(cltune, write_problem, query):
    command = ["sweep", write_problem(groups=[8, 16, 32]), "--jobs", 1, "--json"]
    sweeps = [cltune.start(*command, f"--set=length={length}") for length in [500, 600, 700, 700]]
    for sweep in sweeps:
        output, errors = sweep.communicate(timeout=300)
        assert sweep.returncode == 0, errors
        assert json.loads(output)["results"][0]["counts"]["ok"] == 3
    assert [result["case"]["length"] for result in cltune.results("best")] == [500, 600, 700]
    assert query("PRAGMA integrity_check") == [("ok",)]
    assert query("SELECT count(*) FROM trials WHERE NOT replaced") == [(9,)]


def test_a_full_disk_is_named_and_changes_nothing(cltune, write_problem):
    problem = write_problem()
    cltune("sweep", problem)
    cltune("sweep", problem, "--set=length=5", "--db", "other.db")
    before = cltune.database.read_bytes()
    (cltune.folder / "disk").mkdir()
    cltune.env["CLTUNE_DB"] = "disk/results.db"
    importing = ["import", "other.db"]
    # With a little room, the journal is begun and must be rolled back.
    for spare_bytes, command in [(0, ["sweep", problem]), (0, importing), (16384, importing)]:
        script = (
            f"mount -t tmpfs -o size={len(before) + spare_bytes + 4096} tmpfs disk && "
            "cp results.db disk && echo > disk/filler || exit; "
            '"$@"; code=$?; cp disk/results.db after.db; exit $code'
        )
        in_namespace(cltune, "--map-root-user", "--mount", "sh", "-c", script, "sh")
        assert "disk/results.db: the disk is full" in cltune.error(*command, code=1)
        assert (cltune.folder / "after.db").read_bytes() == before


@pytest.mark.parametrize("protected", ["shelf", "shelf/results.db"])
def test_a_read_only_database_is_read_and_not_written(cltune, write_problem, protected):
    (cltune.folder / "shelf").mkdir()
    database = cltune.folder / "shelf/results.db"
    cltune.env["CLTUNE_DB"] = str(database)
    expected = cltune.results("sweep", write_problem())
    before = database.read_bytes()
    drop_privilege(cltune)
    (cltune.folder / protected).chmod(0o555)
    assert "read-only" in cltune.error("sweep", "twice.json")
    assert cltune.results("best") == expected
    cltune("import", database, "--db", "other.db")
    assert database.read_bytes() == before


def test_a_damaged_or_newer_database_is_refused_and_left_as_it_was(cltune, write_problem, query):
    problem = write_problem()
    cltune("sweep", problem)
    sound = cltune.database.read_bytes()
    [[page_bytes]] = query("PRAGMA page_size")
    [[page]] = query("SELECT rootpage FROM sqlite_master WHERE name = 'observations_by_trial'")

    def overwritten(offset, data):
        return sound[:offset] + data + sound[offset + len(data) :]

    for contents, words in [
        (overwritten(0, b"\xff" * 32), "damaged"),
        (overwritten(16, b"\x00\x07"), "damaged"),
        (overwritten((page - 1) * page_bytes, b"\xa5" * page_bytes), "damaged"),
        (sound[: 5 * page_bytes], "damaged"),
        (sound[:-100], "damaged"),
        (sound[:50], "damaged"),
        (sound[:1], "damaged"),
        (overwritten(60, (999).to_bytes(4, "big")), "newer cltune"),
        (overwritten(68, b"ELSE"), "another program's"),
    ]:
        cltune.database.write_bytes(contents)
        for command in [["sweep", problem], ["best"], ["import", "results.db", "--db", "new.db"]]:
            message = cltune.error(*command)
            assert words in message
            assert "results.db" in message
            assert cltune.database.read_bytes() == contents
        assert not (cltune.folder / "new.db").exists()

    cltune.database.write_bytes(sound.replace(b'{"MODE":"good"', b'{"MODE"?"good"'))
    assert "damaged" in cltune.error("best")
    assert "damaged" in cltune.error("import", "results.db", "--db", "new.db")
