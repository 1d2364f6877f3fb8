"""Shipped results, as defaults and priors. The tests ship their own, through CLTUNE_SHIPPED."""

import json

import numpy as np
import pytest

GROUPS = list(range(1, 61))


@pytest.fixture
def ship(intel, write_problem):
    """Ships a file in which `group` has won, and the times grow with the distance from it."""
    intel("sweep", write_problem(groups=GROUPS), "--budget=1", "--db", "maker.db")
    intel("export", "twice", "-o", "made.json", "--db", "maker.db")
    folder = intel.folder / "shipped-files"
    folder.mkdir()
    intel.env.update(CLTUNE_SHIPPED=str(folder), CLTUNE_NO_SHIPPED="")
    np.save(intel.folder / "in.npy", np.arange(1000, dtype=np.float32))

    def write(group, vendor=None, **changes):
        document = json.loads((intel.folder / "made.json").read_text())
        [result], [target] = document["results"], document["targets"].values()
        target["vendor"] = vendor or target["vendor"]
        result.update(config={"MODE": "good", "GROUP": group}, **changes)
        result["study"]["key"] += str(group)
        result["trials"] = [
            {
                **result["winner_trial"],
                "config": {"MODE": "good", "GROUP": other},
                "plan": str(other),
                "measured": {"run.time_ms": 1 + abs(other - group)},
            }
            for other in GROUPS
        ]
        (folder / f"{group}.json").write_text(json.dumps(document))

    return write


RUN = ["run", "twice.json", "--input", "in.npy", "-o", "out.npy"]


def test_run_takes_the_nearest_device_and_case(intel, ship, write_problem):
    for group, changes, chosen in [
        (10, {"device": "A GPU", "device_type": "gpu"}, 1),
        (20, {"device": "Any CPU", "vendor": "other"}, 20),
        (30, {"device": "A sibling"}, 30),
        (40, {"case": {"length": 5}}, 40),
        (50, {"case": {"length": 900}}, 50),
    ]:
        ship(group, **changes)
        report = intel.json(*RUN)
        assert report["config"]["GROUP"] == chosen
        assert (report["tuned"], report["shipped"]) == (False, chosen != 1)

    write_problem(groups=GROUPS[:45])
    with (intel.folder / "twice.cl").open("a") as kernel:
        kernel.write("// edited\n")
    assert "the shipped config for length=5" in intel(*RUN).stderr
    assert np.array_equal(np.load(intel.folder / "out.npy"), 2 * np.arange(1000))
    intel.env["CLTUNE_NO_SHIPPED"] = "1"
    assert not intel.json(*RUN)["shipped"]


def test_they_never_pass_for_the_users_own(intel, ship):
    ship(40)
    assert intel.results("best") == []
    intel("check", code=1)
    intel("export", "twice.json", "-o", "out.h", code=1)
    assert [r["imported_from"] for r in intel.results("best", "--db", "shipped")] == ["shipped"]
    assert "shipped with cltune" in intel("best", "--db", "shipped").stdout
    assert "shipped with cltune" in intel("export", "twice", "--db", "shipped", "-o-").stdout
    intel("export", "twice", "--db", "shipped", "-o", "copy.json")
    assert intel.results("best", "--db", "copy.json")[0]["imported_from"] == "shipped"
    assert not intel.json(*RUN, "--db", "shipped")["tuned"]

    [own] = intel.results("sweep", "twice.json", "--set=GROUP=7")
    assert own["counts"]["reused"] == 0
    report = intel.json(*RUN)
    assert (report["config"], report["tuned"], report["shipped"]) == (own["config"], True, False)


def test_they_guide_a_first_sweep_unless_it_is_fresh(intel, ship, query):
    def first_tried(*flags):
        intel.database.unlink(missing_ok=True)
        intel("sweep", "twice.json", "--budget=2", "--jobs=1", *flags)
        return [group for (group,) in query("SELECT config ->> 'GROUP' FROM trials ORDER BY id")]

    unaided = first_tried()
    best = 45 if unaided[-1] <= 30 else 15
    ship(best, device="Elsewhere")
    assert abs(first_tried()[-1] - best) <= 3
    assert first_tried("--fresh") == unaided


def test_the_embedded_files_are_those_of_the_source_tree(cltune, repository):
    files = (repository / "results/shipped").glob("*.json")
    filed = [result for path in files for result in json.loads(path.read_text())["results"]]
    shown = cltune.results("best", "--db", "shipped")
    assert sorted(r["time_ms"] for r in shown) == sorted(r["time_ms"] for r in filed)
