"""Merging databases. Another machine is this one's database with its driver and keys changed."""

import itertools
import sqlite3
from contextlib import closing

import pytest

CONTENTS = """
SELECT key, opened_at, config, status, replaced, created_at, stage, metric, value
FROM studies JOIN trials ON study_id = studies.id JOIN observations ON trial_id = trials.id
ORDER BY 1, 3, 6, 7, 8, 9
"""


@pytest.fixture
def sql(cltune):
    def run(name, *statements):
        with closing(sqlite3.connect(cltune.folder / name)) as database, database:
            return [database.execute(statement).fetchall() for statement in statements][-1]

    return run


def give_another_driver(sql, name, driver):
    sql(
        name,
        f"UPDATE targets SET key = '{driver}', "
        f"description = json_set(description, '$.driver', '{driver}')",
        f"UPDATE studies SET key = '{driver}' || key",
    )


def test_an_import_needs_no_device_or_kernel_and_twice_changes_nothing(cltune, write_problem):
    [swept] = cltune.results("sweep", write_problem(["good", "nan"]), "--db", "a.db")
    source = (cltune.folder / "a.db").read_bytes()
    (cltune.folder / "twice.cl").unlink()
    cltune.register()

    [summary] = cltune.json("import", "a.db")["imports"]
    assert (summary["format"], summary["trials"]) == ("database", {"found": 2, "added": 2})
    assert cltune.results("best", "twice") == [{**swept, "imported_from": "a.db"}]
    assert "imported from a.db" in cltune("best").stdout

    merged = cltune.database.read_bytes()
    assert "added 0 of 1 studies, 0 of 2 trials, 0 of 1 results" in cltune("import", "a.db").stdout
    assert cltune.database.read_bytes() == merged
    cltune("import", "results.db", "--db", "a.db")
    assert (cltune.folder / "a.db").read_bytes() == source


def test_the_order_of_imports_does_not_matter(cltune, write_problem, sql):
    problem = write_problem(["good", "slow"])
    cltune("sweep", problem, "--db", "a.db")
    cltune("sweep", problem, "--db", "b.db", "--set", "MODE=good")
    [last] = cltune.results("sweep", problem, "--db", "c.db", "--set", "MODE=slow")
    seen = []
    for number, order in enumerate(itertools.permutations(["a.db", "b.db", "c.db"])):
        for name in order:
            cltune("import", name, "--db", f"{number}.db")
        assert cltune.results("best", "--db", f"{number}.db") == [{**last, "imported_from": "c.db"}]
        seen.append(sql(f"{number}.db", CONTENTS))
    assert all(contents == seen[0] for contents in seen)

    # An identical device reuses the trials, and confirms them itself.
    [here] = cltune.results("sweep", problem, "--db", "0.db")
    assert (here["counts"]["tried"], here["counts"]["reused"]) == (0, 2)
    assert (here["config"]["MODE"], here["imported_from"]) == ("good", None)
    assert cltune.results("best", "--db", "0.db") == [here]


def test_other_machines_drivers_and_paths_make_nothing_stale(cltune, write_problem, sql):
    [own] = cltune.results("sweep", write_problem())
    for name, driver in [("a.db", "1.0"), ("b.db", "999.0")]:
        cltune("sweep", write_problem(groups=[32]), "--db", name)
        give_another_driver(sql, name, driver)
    write_problem()
    cltune("import", "a.db", "b.db")
    shown = {result["driver"]: result["imported_from"] for result in cltune.results("best")}
    assert shown == {own["driver"]: None, "1.0": "a.db", "999.0": "b.db"}
    assert "stale" not in cltune("best").stderr
    dates = "SELECT opened_at FROM studies WHERE key LIKE '999.0%'"
    assert sql("results.db", dates) == sql("b.db", dates)

    with (cltune.folder / "twice.cl").open("a") as kernel:
        kernel.write("// edited\n")
    assert [result["imported_from"] for result in cltune.results("best")] == ["a.db", "b.db"]


def test_an_import_is_all_or_nothing(cltune, write_problem, sql):
    for length, name in enumerate(["results.db", "a.db", "b.db"], start=5):
        cltune("sweep", write_problem(), f"--set=length={length}", "--db", name)
    sql("b.db", "UPDATE results SET trial_id = 77")
    (cltune.folder / "link.db").symlink_to("results.db")
    (cltune.folder / "empty.db").touch()
    before = cltune.database.read_bytes()
    for arguments, words in [
        (["b.db"], "b.db is damaged"),
        (["link.db"], "link.db is the database that it would be imported into"),
        (["gone.db"], "gone.db: No such file"),
        (["vendors"], "vendors: Is a directory"),
        (["empty.db"], "neither a cltune database nor a T4 file"),
        (["twice.cl"], "neither a cltune database nor a T4 file"),
        (["twice.json"], "not a T4 file"),
        (["--device", "cpu"], "imported whole"),
    ]:
        assert words in cltune.error("import", "a.db", *arguments)
        assert cltune.database.read_bytes() == before
