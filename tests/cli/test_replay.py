import itertools

import pytest


def write_space(path, scale=1.0):
    """256 rows with the optimum at x=11, y=4. Those with x=0 fail."""
    lines = ["x,y,time_ms,status"]
    for x, y in itertools.product(range(16), repeat=2):
        time_ms = scale * (2 + abs(x - 11) + abs(y - 4))
        lines.append(f"{x},{y},{time_ms},ok" if x else f"{x},{y},,build_failed")
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture
def space(tmp_path):
    return write_space(tmp_path / "space.csv")


def test_the_result_has_the_documented_fields(cltune, space):
    result = cltune.json("replay", space, "--strategy", "genetic", "--budget", 30, "--jobs", 4)
    assert (result["evaluations"], result["seeds"]) == (30, 20)
    assert (result["configs"], result["failed_configs"], result["optimum_ms"]) == (256, 16, 2)
    assert len(result["curve"]) == 30
    assert result["curve"] == sorted(result["curve"])
    assert 0 < result["worst_fraction"] <= result["fraction_of_optimum"] == result["curve"][-1] <= 1


def test_without_a_budget_each_strategy_ends_in_its_own_way(cltune, space):
    assert cltune.json("replay", space, "--strategy", "random")["evaluations"] == 100
    text = cltune("replay", space, "--strategy", "exhaustive").stdout
    assert "1.000 of the optimum in 256 evaluations" in text
    result = cltune.json("replay", space, "--seeds", 3)
    assert result["evaluations"] < 256
    assert result["fraction_of_optimum"] == 1


def test_a_spreadsheets_copy_gives_the_same_result(cltune, space):
    header, *rows = space.read_text().splitlines()
    lines = [";".join(line.split(",")[::-1]).replace(".", ",") for line in [header, *rows[::-1]]]
    copy = cltune.folder / "copy.csv"
    copy.write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    flags = ["--budget", 15, "--seeds", 3, "--seed", 5]
    assert cltune.json("replay", copy, *flags) == cltune.json("replay", space, *flags)


def test_a_prior_guides_the_first_evaluations(cltune, space):
    prior = write_space(cltune.folder / "other.csv", scale=30)
    flags = ["--budget", 3, "--seeds", 5]
    guided = cltune.json("replay", "--prior", prior, space, *flags)["fraction_of_optimum"]
    assert guided > cltune.json("replay", space, *flags)["fraction_of_optimum"] + 0.2


def test_files_that_may_not_be_what_was_meant_get_a_note(cltune):
    space, prior = cltune.folder / "space.csv", cltune.folder / "prior.csv"
    space.write_text(
        "x,y,gflops,time_ms\n" + "".join(f"{i // 5},{i % 5},{i},1\n" for i in range(25))
    )
    prior.write_text("x,y,gflops,time_ms\n9,9,9,1\n")
    notes = cltune("replay", space, "--prior", prior, "--strategy", "random").stderr
    assert "gflops has 25 values in 25 rows" in notes
    assert "prior.csv is ignored" in notes


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--budget", "0"], "a number of evaluations"),
        (["--budget", "90s"], "a number of evaluations"),
        (["--seeds", "0"], "--seeds"),
        (["--jobs", "0"], "--jobs"),
        (["--strategy", "genetik"], '"genetic"'),
        (["--prior", "missing.csv"], "missing.csv"),
    ],
)
def test_bad_flags_are_refused(cltune, space, flags, message):
    assert message in cltune.error("replay", space, *flags)


def test_a_bad_row_is_named(cltune, space):
    space.write_text(space.read_text() + "3,3,1.0,ok\n")
    assert "space.csv:258: x=3 y=3 is on line 53 too" in cltune.error("replay", space)
