"""The nightly command as cron runs it, on executors that are processes of their own."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.made_up import reviews
from tests.project import Project

ROOT = Path(__file__).parents[2]


def test_a_night_under_a_bare_environment_on_a_local_cluster(spark, tmp_path):
    project, rows = Project(tmp_path), reviews(140)
    project.write(rows, name="labelled")
    project.write(rows, name="başvurular")
    project.configure(source="başvurular.parquet", terms_rows=50)
    assert project.kalbur("train") == 0
    environment = {
        "PATH": f"{Path(shutil.which('java')).parent}:/usr/bin:/bin",
        "HOME": str(tmp_path),
        "TZ": "Asia/Tokyo",
    }
    command = '. "$1"/activate && spark-submit --master "local-cluster[1,2,1024]" "$2"/jobs/classify.py'
    arguments = ["sh", "-c", command, "-", Path(sys.executable).parent, ROOT]
    result = subprocess.run(arguments, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=600)
    assert result.returncode == 0, result.stdout + result.stderr
    lines = (result.stderr + result.stdout).splitlines()
    assert lines[-2] == "reviews: 140 read = 140 classified + 0 unchanged + 0 duplicate + 0 quarantined"
    assert all("reviews" in line for line in lines)  # and so none is Spark's
    assert project.labels() == dict(zip(rows.id, rows.label, strict=True))
