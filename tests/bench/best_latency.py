"""Times `cltune best` and `cltune import` on databases of a million trials.

A real sweep on the first device makes one study with a confirmed winner. The other studies are
copies of it at other sizes, and the other trials are copies with other plans and times.
"""

import argparse
import json
import os
import shutil
import sqlite3
import statistics
import subprocess
import tempfile
import time
from contextlib import closing
from pathlib import Path

BUILD = Path(os.environ.get("CLTUNE_BUILD_DIR", Path(__file__).resolve().parents[2] / "build"))
QUESTIONS = [[], ["conv2d"], ["conv2d", "--json"], ["conv2d", "--size", "32"]]
LIMIT_MS = 100

COPY_STUDIES = """
WITH RECURSIVE counter (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM counter WHERE n < {studies})
INSERT INTO studies (id, key, problem_id, origin, target_id, case_values, storage, arithmetic,
  flops, bytes, opened_at)
SELECT n, key || n, problem_id, origin, target_id, json_set(case_values, '$.size', n || 'x33'),
  storage, arithmetic, flops, bytes, strftime('%Y-%m-%dT%H:%M:%fZ')
FROM studies, counter WHERE n <= {studies};
INSERT INTO trials (study_id, problem_id, config, plan_key, status, message, time_ms)
SELECT studies.id, trials.problem_id, config, plan_key, status, message, time_ms
FROM studies, trials WHERE studies.id > 1;
INSERT INTO observations SELECT id, stage, metric, value, source FROM trials, observations
WHERE study_id > 1 AND trial_id = 1;
INSERT INTO results (study_id, contest_key, trial_id, time_ms, time_low_ms, time_high_ms, source,
  baseline_trial_id, baseline_ms, baseline_source, transfer_ms, limit_ms, counts, command, won)
SELECT trials.study_id, '', max(trials.id), results.time_ms, time_low_ms, time_high_ms, source,
  min(trials.id), baseline_ms, baseline_source, transfer_ms, limit_ms, counts, command, 1
FROM trials, results WHERE trials.study_id > 1 GROUP BY trials.study_id;
INSERT INTO winners (study_id, result_id) SELECT study_id, id FROM results WHERE study_id > 1;
"""
# One plan in twenty is tried twice, and one trial in ten fails.
FILL = """
WITH RECURSIVE counter (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counter WHERE n < :each)
INSERT INTO trials (study_id, problem_id, config, plan_key, status, message, time_ms)
SELECT study_id, problem_id, config,
  printf('%032x', (n - (n % 20 = 0)) * 2654435761 % 4294967296),
  iif(n % 10 = 3, 'wrong', 'ok'), '', iif(n % 10 = 3, NULL, time_ms * (2 + n * 7919 % 9973 / 99.0))
FROM (SELECT * FROM trials WHERE time_ms IS NOT NULL GROUP BY study_id) CROSS JOIN counter
"""
OBSERVE = """
INSERT INTO observations SELECT id, column1, column2, coalesce(time_ms, 1), 'measured'
FROM trials CROSS JOIN (VALUES ('build', 'time_s'), ('run', 'time_ms'), ('run', 'fastest_ms'),
  ('run', 'samples'), ('run', 'host_clock')) WHERE id > :real
"""


def cltune(database: Path, *arguments: str) -> tuple[float, bytes]:
    """The seconds that the command takes, and its output."""
    command = [str(BUILD / "cltune"), *arguments, "--db", str(database)]
    start = time.perf_counter()
    done = subprocess.run(command, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode != 0:
        raise SystemExit(done.stderr.decode())
    return seconds, done.stdout


def fill(database: Path, studies: int, trials: int) -> None:
    with closing(sqlite3.connect(database)) as connection, connection:
        connection.execute("PRAGMA cache_size = -262144")
        connection.executescript(COPY_STUDIES.format(studies=studies))
        [[real]] = connection.execute("SELECT max(id) FROM trials")
        connection.execute(FILL, {"each": -(-(trials - real) // studies)})
        connection.execute(OBSERVE, {"real": real})


def time_questions(database: Path, label: str, studies: int) -> bool:
    if len(json.loads(cltune(database, "best", "--json")[1])["results"]) != studies:
        raise SystemExit(f"{label}: best does not show every study")
    medians = [
        1e3 * statistics.median(cltune(database, "best", *words)[0] for _ in range(9))
        for words in QUESTIONS
    ]
    print(f"| {label} | " + " | ".join(f"{ms:.0f} ms" for ms in medians) + " |", flush=True)
    return max(medians) < LIMIT_MS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=1_000_000)
    parser.add_argument("--studies", type=int, nargs="+", default=[1, 50, 2000])
    options = parser.parse_args()

    print("| Studies | " + " | ".join(f"`{' '.join(['best', *q])}`" for q in QUESTIONS) + " |")
    are_quick = []
    with tempfile.TemporaryDirectory() as name:
        swept, full, merged = (Path(name) / file for file in ["swept.db", "full.db", "merged.db"])
        cltune(swept, "sweep", "conv2d", "--filter=3", "--size=32", "--budget=2", "--device=0")
        for studies in options.studies:
            shutil.copy(swept, full)
            fill(full, studies, options.trials)
            are_quick.append(time_questions(full, f"{studies}, confirmed", studies))
            if studies == options.studies[-1]:
                first, again = (cltune(merged, "import", str(full))[0] for _ in range(2))
                are_quick.append(time_questions(merged, f"{studies}, imported", studies))
            with closing(sqlite3.connect(full)) as connection, connection:
                connection.execute("DELETE FROM winners")
            are_quick.append(time_questions(full, f"{studies}, unconfirmed", studies))
    print(f"import: {first:.1f} s, and {again:.1f} s the second time")
    raise SystemExit(0 if all(are_quick) else f"best took {LIMIT_MS} ms or more")


if __name__ == "__main__":
    main()
