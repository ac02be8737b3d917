"""Two nights on a standalone cluster with S3 and a metastore. The first loses a worker, the second its driver."""

import subprocess
import sys
from contextlib import suppress

import pandas as pd
import psutil
import pytest

from kalbur.demo import inquiries
from kalbur.models.manifest import MANIFEST
from tests.slow.cluster import Cluster
from tests.slow.environments import ROOT, Environment, build_wheel

pytestmark = pytest.mark.slow

ROWS, EMPTY, NEW, EDITED = 20_000, 20, 300, 50


@pytest.fixture
def cluster(tmp_path):
    installed = tmp_path / "opt"
    environment = Environment(installed / "env", build_wheel(tmp_path))
    environment.check("kalbur", "setup", "--s3", "--export", installed, cwd=tmp_path)
    with Cluster(tmp_path / "cluster", environment, installed) as cluster:
        cluster.start_s3()
        cluster.put("data/labelled.csv", inquiries(600, seed=1).to_csv(index=False).encode())
        cluster.start_metastore()
        yield cluster
    assert not [service for service in cluster.services if service.family()]


def publish(cluster, rows):
    cluster.put("data/inquiries.parquet", rows.drop(columns="department").to_parquet(coerce_timestamps="us"))


def is_scoring(worker):
    """It has fetched the model, and one of the Python workers that its daemon forked is at work."""
    return any(worker.folder.glob(f"work/*/*/*/{MANIFEST}")) and any(map(is_busy_python, worker.family()))


def is_busy_python(process):
    with suppress(psutil.Error):  # it may have just ended
        return process.status() == psutil.STATUS_RUNNING and "pyspark.daemon" in process.parent().cmdline()
    return False


def night_that_loses(cluster, worker):
    night = cluster.submit("first-night", "classify")
    night.wait_for(lambda: is_scoring(worker))
    cluster.assert_private()
    worker.kill()
    output = night.finish()
    assert "failed because while it was being computed, its executor exited" in output
    return output


def night_after_a_killed_one(cluster):
    killed = cluster.submit("killed-night", "classify")
    killed.wait_for(lambda: "reading the source" in killed.output())
    killed.kill()
    assert len(cluster.names("warehouse/_locks/inquiries.classify")) == 1
    output = cluster.submit("second-night", "classify").finish()
    assert cluster.names("warehouse/_locks/inquiries.classify") == []
    return output


def test_no_row_is_lost_with_a_worker_or_a_driver(cluster):
    workers, rows = cluster.start_workers(), inquiries(ROWS + NEW, seed=2)
    rows.loc[: EMPTY - 1, "text"] = ""
    publish(cluster, rows[:ROWS])
    cluster.submit("training", "train").finish()
    assert len(cluster.names("warehouse/_models")) == 1

    counts = f"{ROWS:,} read = {ROWS - EMPTY:,} classified + 0 unchanged + 0 duplicate + {EMPTY} quarantined"
    assert counts in night_that_loses(cluster, workers[0])

    rows.loc[100 : 100 + EDITED - 1, ["text", "department"]] = ["parktaki salıncak kırık, banklar sökülmüş", "park"]
    publish(cluster, rows)
    counts = f"{ROWS + NEW:,} read = {NEW + EDITED} classified + {ROWS - EDITED:,} unchanged + 0 duplicate"
    assert counts in night_after_a_killed_one(cluster)

    assert "1 from inquiries_classified" in cluster.kalbur("forget", "forget", str(rows.id.iloc[-1])).finish()
    rows = rows[:-1]
    assert "Models pruned: none" in cluster.kalbur("maintain", "maintain").finish()

    classified, quarantined, runs = cluster.query(
        "select id, label from kalbur.inquiries_classified",
        "select id, run_id from kalbur.inquiries_quarantine",
        "select concat(job, ' ', status), count(*) from kalbur.runs group by 1",
    )
    labels = pd.DataFrame(classified, columns=["id", "label"]).astype({"id": int}).sort_values("id")
    assert labels.id.tolist() == rows.id[EMPTY:].tolist()
    assert labels.label.tolist() == rows.department[EMPTY:].tolist()
    assert sorted(int(row[0]) for row in quarantined) == rows.id[:EMPTY].tolist()
    once = dict.fromkeys(["train succeeded", "classify failed", "forget succeeded", "maintain succeeded"], "1")
    assert dict(runs) == once | {"classify succeeded": "2"}


def test_a_server_ends_when_the_tests_are_killed(tmp_path):
    script = (
        "import os, pathlib, sys; from tests.slow.services import Service;"
        "server = Service(pathlib.Path(sys.argv[1]), ['sleep', '600'], os.environ);"
        "print(server.process.pid, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=ROOT, **pipes) as tests:
        server = psutil.Process(int(tests.stdout.readline()))
        tests.kill()
    with suppress(psutil.NoSuchProcess):
        assert not psutil.wait_procs([server], timeout=30)[1] or server.status() == psutil.STATUS_ZOMBIE
