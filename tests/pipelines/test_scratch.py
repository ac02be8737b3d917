"""Spark's scratch folder."""

import os
import subprocess
import sys
from pathlib import Path

from pipelines.scratch import scratch_folder, sweep

JOB = "from pipelines.scratch import scratch_folder; print(scratch_folder(), flush=True); input()"


def test_it_is_removed_once_its_job_is_killed_and_no_sooner(tmp_path):
    (tmp_path / "theirs").mkdir()
    options = {"env": os.environ | {"TMPDIR": str(tmp_path)}, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", JOB], text=True, **options) as job:
        folder = Path(job.stdout.readline().strip())
        (folder / "rows").write_text("0532 123 45 67")
        sweep(tmp_path)
        assert (folder / "rows").exists()
        job.kill()
    sweep(tmp_path)
    assert list(tmp_path.iterdir()) == [tmp_path / "theirs"]


def test_spark_uses_it(spark):
    assert list(scratch_folder().glob("blockmgr-*"))
