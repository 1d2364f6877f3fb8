"""Choosing winners for export, and results files. Other machines are edited copies of this one."""

import csv
import io
import json
import sqlite3
from contextlib import closing

import pytest

AWKWARD = 'a "b" \\ */ ??/ é 日本, c'


@pytest.fixture
def load(cltune):
    return lambda name: json.loads((cltune.folder / name).read_text())


@pytest.fixture
def machine(cltune, load):
    """Makes the database of a machine that is like the one in own.json, but for `changes`."""

    def make(name, lengths=(500, 1000), **changes):
        document = load("own.json")
        document["results"] = [
            {**result, **changes}
            for result in document["results"]
            if result["case"]["length"] in lengths
        ]
        (cltune.folder / f"{name}.json").write_text(json.dumps(document))
        cltune("import", f"{name}.json", "--db", f"{name}.db")
        return f"{name}.db"

    return make


@pytest.fixture
def bare(intel, write_problem):
    """With own.json, and no device, kernel file or database."""
    intel("sweep", write_problem(), "--set=length=500,1000")
    intel("export", "twice", "-o", "own.json")
    for name in ["twice.json", "twice.cl", "results.db"]:
        (intel.folder / name).unlink()
    intel.register()
    return intel


def change(cltune, statement):
    with closing(sqlite3.connect(cltune.database)) as database, database:
        database.execute(statement)


def test_a_results_file_stands_in_for_the_database(intel, write_problem, load):
    problem = write_problem(["good", "nan", "broken"], groups=[8, 16])
    with (intel.folder / "twice.cl").open("ab") as kernel:
        kernel.write(f"// {AWKWARD} \n".encode() + b"// caf\xe9\n\n")
    [swept] = intel.results("sweep", intel.folder / problem)
    for name in ["all.json", "all.csv", "all.h"]:
        intel("export", "twice", "-o", name, *["--trials=all"] * name.endswith("json"))
    text = (intel.folder / "all.json").read_text()
    assert str(intel.folder) not in text
    assert "/tmp" not in text
    [filed] = load("all.json")["results"]
    assert {key: filed[key] for key in swept} == swept
    assert sum(line.lstrip().startswith('{"config"') for line in text.splitlines()) == 6
    assert "added 0 of 1 studies, 0 of 6 trials" in intel("import", "all.json").stdout

    # The source came back byte for byte, or the result would be stale for the real file.
    intel("import", "all.json", "--db", "new.db")
    assert intel.results("sweep", problem, "--db", "new.db")[0]["counts"]["reused"] == 6
    (intel.folder / "twice.cl").unlink()
    intel.database.write_text("damaged")
    assert intel.results("best", "--db", "all.json") == [{**swept, "imported_from": "all.json"}]
    (intel.folder / "again").mkdir()
    for name in ["all.json", "all.csv", "all.h"]:
        flags = ["--trials=all"] * name.endswith("json")
        intel("export", "twice", "--db", "all.json", "-o", f"again/{name}", *flags)
        assert (intel.folder / "again" / name).read_bytes() == (intel.folder / name).read_bytes()


def test_a_sample_keeps_the_order_the_winner_and_the_baseline(intel, write_problem, load):
    intel("sweep", write_problem(groups=[1, 2, 4, 5, 8, 10, 20, 25]))
    intel("export", "twice", "-o", "all.json", "--trials", "all")
    intel("export", "twice", "-o", "some.json", "--trials", "4")
    [whole], [part] = load("all.json")["results"], load("some.json")["results"]
    assert (len(whole["trials"]), len(part["trials"])) == (8, 4)
    assert part["trials"] == [trial for trial in whole["trials"] if trial in part["trials"]]
    configs = [trial["config"] for trial in part["trials"]]
    assert part["config"] in configs
    assert part["baseline_config"] in configs


def test_five_machines_give_one_header_and_the_newest_driver_wins(bare, machine, load):
    names = [f"Card {letter}" for letter in "ABCDE"]
    files = [machine(name, device=name, driver="550.127.05") for name in names[:4]]
    files.append(machine("e", [1000], device="Card E", driver="9.0"))
    files.append(machine("old", device="Card A", driver="550.54.15", time_ms=1e-6))
    bare("import", *files)
    bare("import", *reversed(files), "--db", "reversed.db")

    done = bare("export", "twice", "-o", "twice.h", "--require", "card a,Card B")
    assert "(driver 550.54.15): driver 550.127.05 takes its place" in done.stderr
    header = (bare.folder / "twice.h").read_text()
    assert all(name in header for name in names)
    assert "550.54.15" not in header
    written = (bare.folder / "twice.h").stat()
    assert "unchanged" in bare("export", "twice", "-o", "twice.h", "--db", "reversed.db").stdout
    assert (bare.folder / "twice.h").stat().st_ino == written.st_ino
    bare("export", "twice", "-o", "five.json")
    assert len(load("five.json")["results"]) == 9

    for flags, words in [
        (["--require", "Card A,Card F"], 'no result is of "Card F"'),
        (["--require", "all"], "Card E lacks length=500"),
        (["--require", "Card A", "--set=length=1000,77"], "Card A lacks length=77"),
    ]:
        assert words in bare.error("export", "twice", "-o", "gap.h", *flags, code=1)
        assert not (bare.folder / "gap.h").exists()
    bare("export", "twice", "-o", "gap.h", "--require", "all", "--set=length=1000")


def test_awkward_names_stay_text(bare, machine, load):
    names = [AWKWARD, "=1+1", "@SUM(A1)", " -2", "a;=1", "+x\ny"]
    bare("import", *[machine(f"m{i}", [500], device=name) for i, name in enumerate(names)])
    bare("export", "twice", "-o", "out.json")
    assert {result["device"] for result in load("out.json")["results"]} == set(names)
    rows = list(csv.DictReader(io.StringIO(bare("export", "twice", "--format=csv", "-o-").stdout)))
    assert {row["device"] for row in rows} == {
        AWKWARD,
        "'=1+1",
        "'@SUM(A1)",
        " '-2",
        "a;'=1",
        "'+x\ny",
    }
    assert {(row["case.length"], row["config.GROUP"]) for row in rows} == {("500", "16")}
    assert all(float(row["time_ms"]) > 0 for row in rows)


def test_what_is_unfit_is_left_out_with_its_reason(intel, write_problem, load):
    problem = write_problem()
    intel("sweep", problem, "--set=length=1")
    with (intel.folder / "twice.cl").open("a") as kernel:
        kernel.write("// edited\n")
    intel("sweep", problem, "--set=length=2,3,4")
    change(intel, "DELETE FROM winners WHERE study_id = 2")
    change(intel, "UPDATE studies SET verified_by = 'none' WHERE id = 3")
    for _ in ["with the kernel", "without"]:
        warnings = "\n".join(intel.json("export", "twice", "-o", "out.json")["warnings"])
        assert [result["case"] for result in load("out.json")["results"]] == [{"length": 4}]
        for length, reason in enumerate(["stale", "unconfirmed", "unverified"], start=1):
            [line] = [line for line in warnings.splitlines() if f"length={length}" in line]
            assert reason in line
        (intel.folder / "twice.cl").unlink(missing_ok=True)
    assert "using the stored copy" in warnings

    change(
        intel, "UPDATE targets SET description = json_set(description, '$.emulated', json('true'))"
    )
    assert "timed on an emulator" in intel.error("export", "twice", "-o", "out.json", code=1)
    assert len(load("out.json")["results"]) == 1


def test_an_fpga_design_is_written_beside_the_header(intel):
    flags = ["--filter=3", "--size=32", "--board=arria10", "--fpga-level=model"]
    [swept] = intel.results("sweep", "conv2d", *flags)
    intel("export", "conv2d", "-o", "r.json")
    assert intel.results("best", "--db", "r.json") == [{**swept, "imported_from": "r.json"}]
    (intel.folder / "out").mkdir()
    files = intel.json("export", "conv2d", "--db", "r.json", "-o", "out/tuned.h")["files"]
    assert {intel.folder / file["path"] for file in files} == set((intel.folder / "out").iterdir())
    assert any(file["path"].endswith(".cl") for file in files)


def test_bad_input_is_named_and_changes_nothing(bare):
    good = (bare.folder / "own.json").read_text()
    for old, new, words in [
        ('"cltune_results": 1', '"cltune_results": 2', "bad.json:2: cltune_results"),
        ('"cltune_results": 1,', "", "neither a cltune database nor a results file"),
        ('"time_ms": ', '"time_ms": -', "results[0].time_ms: it cannot be below 0"),
        ('{"length":500}', '{"length":"x"}', "results[0].case.length"),
        ('"source": "measured"', '"source": "guessed"', 'unknown source "guessed"'),
        ('"twice.cl": [', '"other.cl": [', "twice.cl"),
    ]:
        (bare.folder / "bad.json").write_text(good.replace(old, new))
        assert words in bare.error("best", "--db", "bad.json")
    export = ["export", "twice", "--db", "own.json", "-o"]
    for arguments, words in [
        (["best", "--db", "gone.json"], "cannot read gone.json"),
        (["import", "own.json", "--db", "bad.json"], "can only be read"),
        (["import", "own.json", "--db", "shipped"], "can only be read"),
        ([*export, "own.json"], "is the database"),
        ([*export, "out.txt"], "tells no format"),
        ([*export, "out.csv", "--trials=3"], "--trials does not go with"),
        ([*export, "out.json", "--trials=some"], "a number or all"),
    ]:
        assert words in bare.error(*arguments)
    assert (bare.folder / "own.json").read_text() == good
    assert not list(bare.folder.glob("out.*"))


def test_sources_are_not_replaced_and_a_wrong_baseline_is_not_the_fallback(intel, write_problem):
    intel("sweep", write_problem(["last", "good"]))
    assert "falls back on MODE=good" in intel("export", "twice", "-o", "twice.h").stderr
    intel("export", "twice", "-o", "r.json")
    for name in ["twice.json", "twice.cl"]:
        before = (intel.folder / name).read_bytes()
        intel.error("export", "twice", "--db", "r.json", "--format", "json", "-o", name)
        assert (intel.folder / name).read_bytes() == before
    intel("sweep", "twice.json", "--max-error", 0.1)
    assert "under --max-error" in intel("export", "twice", "-o", "twice.h").stderr
