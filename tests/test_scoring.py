import os
import signal
import subprocess
import sys
import weakref

import pytest

from seer_core import InputError, Post
from seer_core.desk import cluster, scoring
from seer_core.desk.scoring import Scored, job_of, score_table
from seer_core.desk.workspace import Workspace
from seer_core.runtime import resumable
from seer_core.tables.table import Table
from tests.test_cli import read_back
from tests.tiny import write_table

KILLED_AT_ROW_30 = """
import os, pathlib, sys
from seer_core.runtime import resumable
from seer_core.desk.scoring import Scored, score_table
from seer_core.tables.table import Table
def score(jobs):
    for job in jobs:
        resumable.SECONDS_BETWEEN_MARKS = 0 if int(job.text) < 20 else 99
        if job.text == "30":
            os.kill(os.getpid(), 9)
        yield Scored({"caption": job.text * 2000})
score_table(Table(pathlib.Path(sys.argv[1])), pathlib.Path(sys.argv[2]), score, "same")
"""


@pytest.fixture
def numbers(tmp_path):
    write_table(tmp_path / "in.csv", [{"text": n} for n in range(40)])
    return Table(tmp_path / "in.csv")


def echo(scored):
    def score(jobs):
        for job in jobs:
            scored.append(int(job.text))
            yield Scored({"caption": job.text * 2000})

    return score


def test_a_killed_run_leaves_no_output_and_goes_on_where_it_was(numbers, tmp_path):
    output, scored = tmp_path / "out.csv", []
    killed = subprocess.run([sys.executable, "-c", KILLED_AT_ROW_30, numbers.path, output])
    assert (killed.returncode, output.exists()) == (-signal.SIGKILL, False)
    score_table(numbers, output, echo(scored), "same")
    assert scored == list(range(20, 40))
    assert [row["caption"] for row in read_back(output)] == [str(n) * 2000 for n in range(40)]
    assert sorted(file.name for file in tmp_path.iterdir()) == ["in.csv", "out.csv"]


def test_other_settings_start_again_and_two_runs_do_not_mix(numbers, tmp_path, monkeypatch):
    monkeypatch.setattr(resumable, "SECONDS_BETWEEN_MARKS", 0)
    output, scored = tmp_path / "out.csv", []

    def meets_a_second_run(jobs):
        yield Scored({"caption": "stale"})
        score_table(numbers, output, echo([]), "first")

    with pytest.raises(InputError, match="Another run"):
        score_table(numbers, output, meets_a_second_run, "first")
    score_table(numbers, output, echo(scored), "second")
    assert (len(scored), len(read_back(output))) == (40, 40)


def test_the_output_is_marked_as_utf8_for_excel_and_is_no_workbook_or_database(numbers, tmp_path):
    score_table(numbers, tmp_path / "out.csv", echo([]))
    assert (tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbftext,verdict")
    Workspace(tmp_path)
    for name, cause in (("out.xlsx", "Name it out.csv"), ("cases.sqlite", "a database")):
        with pytest.raises(InputError, match=cause):
            score_table(numbers, tmp_path / name, echo([]))


def test_ray_gives_the_same_table_and_holds_few_posts(
    command, analyzer, photo, tmp_path, monkeypatch
):
    for name, value in {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    }.items():
        monkeypatch.setenv(name, value)
    from ray.cluster_utils import Cluster

    rows = [{"text": f"Road {n} is closed tonight", "image": ""} for n in range(40)]
    rows[1]["image"], rows[2]["image"] = photo("rocket.jpg"), "absent.png"
    write_table(tmp_path / "in.csv", rows)
    head = {
        "num_cpus": min(2, os.cpu_count()),
        "node_ip_address": "127.0.0.1",
        "include_dashboard": False,
    }
    alive, held = weakref.WeakSet(), []

    def counted(table, row):
        alive.add(job := job_of(table, row))
        held.append(len(alive))
        return job

    monkeypatch.setattr(scoring, "job_of", counted)
    monkeypatch.setattr(cluster, "POSTS_PER_BLOCK", 4)
    machines = Cluster(initialize_head=True, head_node_args=head)
    try:
        status, *_ = command(
            "score", tmp_path / "in.csv", "-o", tmp_path / "out.csv", "--ray", machines.address
        )
    finally:
        machines.shutdown()
    assert len(held) == len(rows) and max(held) <= 3 * cluster.POSTS_PER_BLOCK
    scored = read_back(tmp_path / "out.csv")
    assert (status, "no image at" in scored.pop(2)["error"]) == (0, True)
    assert [float(row["p_fake"]) for row in scored] == pytest.approx(
        [analyzer.analyze(Post(row["text"], row["image"])).p_fake for row in scored], abs=1e-5
    )
