"""Whatever stops a job, readers see whole commits, and the next run ends as an undisturbed one does."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import psutil
import pytest

from tests.made_up import reviews
from tests.project import Project

pytestmark = pytest.mark.slow

JOBS = Path(__file__).parents[2] / "jobs"
MOMENTS = {"classify": 14, "train": 6}
COMPARED = ["id", "text", "at", "label", "confidence", "runner_up", "needs_review", "text_hash", "source_updated_at"]


@pytest.fixture(scope="module")
def before(spark, tmp_path_factory):
    """A night with every kind of change is due: new, edited, refreshed, rejected, mended and deleted rows."""
    project, rows = Project(tmp_path_factory.mktemp("before")), reviews(280)
    project.write(rows, name="labelled")
    task = 'id = "ID"\nmode = "snapshot"\nkeep = ["at"]\nupdated_at = "at"\ncommit_rows = 60'
    project.configure(task, 'split = "split"', terms_rows=50)
    assert project.kalbur("train") == 0
    rows = rows[["id", "text"]].assign(at=datetime(2026, 3, 29, 2, 30), text="IŞIK İYİ " + rows.text)
    project.write(rows[:50].assign(text=rows.text.mask(rows.id == 1, "")))
    project.night()
    edited = rows.text.mask(rows.id == 2, "").mask(rows.id == 3, "berbat bozuk")
    project.write(rows.assign(text=edited, at=rows["at"].mask(rows.id == 4, datetime(2026, 4, 1)))[1:150])
    return project


def copy(project, folder):
    return Project(Path(shutil.copytree(project.folder, folder / "copy")))


def start(project, job, command=None, **environment):
    with (project.folder / "log").open("ab") as log:
        return psutil.Popen(
            command or ["spark-submit", JOBS / f"{job}.py"],
            cwd=project.folder,
            env=os.environ | environment,
            stdout=log,
            stderr=log,
        )


def progress(project, process):
    """While the process runs: how many files it has made in the warehouse so far."""

    def files():
        return {(folder, name) for folder, _, names in os.walk(project.warehouse) for name in names}

    old, seen = files(), set()
    while process.poll() is None:
        seen |= {file for file in files() - old if "_temporary" not in file[0] and not file[1].startswith(".")}
        yield len(seen)
        time.sleep(0.02)


def result(project):
    rows = project.table("reviews_classified")[COMPARED].sort_values("id").to_csv(index=False)
    days = project.table("reviews_daily").round(9).sort_values(["day", "label"]).to_csv(index=False)
    return rows, project.rejects(), days


@pytest.fixture(scope="module")
def undisturbed(before, tmp_path_factory):
    """The rows that a night ends with, and how many files each job makes."""
    project, made = copy(before, tmp_path_factory.mktemp("undisturbed")), {}
    for job in MOMENTS:
        made[job] = max(progress(project, process := start(project, job)))
        assert process.returncode == 0, (project.folder / "log").read_text()
    return result(project), made


def check_recovery(project, job, undisturbed):
    tables = {name: project.table(name) for name in project.tables() if any(project.warehouse.glob(f"{name}/*/*.json"))}
    published = tables["reviews_classified"]
    assert published.id.is_unique
    assert set(range(1, 50)) <= {*published.id, *tables["reviews_quarantine"].id}
    assert (0 in set(published.id)) == (2 in set(published.id)) == ("berbat bozuk" not in set(published.text))
    assert tables["models"].in_use.sum() == 1
    if job == "train":
        assert project.kalbur("train") == 0
    project.night()
    assert result(project) == undisturbed[0]
    assert not list(project.warehouse.glob("_running/*/[!.]*"))
    return project.table("runs").query("job == @job").sort_values("started_at").status.tolist()[1:]


@pytest.mark.parametrize(("job", "moment"), [(job, n) for job, count in MOMENTS.items() for n in range(count)])
def test_sigkill(before, undisturbed, tmp_path, job, moment):
    project = copy(before, tmp_path)
    process, due = start(project, job), 1 + (undisturbed[1][job] - 4) * moment // (MOMENTS[job] - 1)
    assert any(made >= due for made in progress(project, process))
    family = [process, *process.children(recursive=True)]
    for member in family:
        with suppress(psutil.NoSuchProcess):
            member.send_signal(signal.SIGKILL)
    assert process.wait() == -signal.SIGKILL
    assert check_recovery(project, job, undisturbed) == ["failed", "succeeded"]


def test_a_training_ends_when_only_spark_submit_is_killed_and_its_scratch_is_swept(before, tmp_path):
    project, scratch = copy(before, tmp_path), tmp_path / "tmp"
    scratch.mkdir()
    project.configure('id = "ID"', 'split = "split"\nmodels = ["lstm"]\nlstm = { epochs = 100000, patience = 100000 }')
    process = start(project, "train", TMPDIR=str(scratch))
    assert any("labels; rows:" in (project.folder / "log").read_text() for _ in progress(project, process))
    family = process.children(recursive=True)
    process.kill()
    assert [one for one in psutil.wait_procs(family, timeout=30)[1] if one.status() != psutil.STATUS_ZOMBIE] == []
    assert list(scratch.glob("kalbur-scratch-*/blockmgr-*"))
    assert start(project, "sql", ["kalbur", "sql", "select 1"], TMPDIR=str(scratch)).wait() == 0
    assert not list(scratch.glob("kalbur-scratch-*"))


# In a mount namespace of its own, the warehouse is a small disk with only $1 kB left.
FULL_DISK = """
mv warehouse kept && mkdir warehouse && mount -t tmpfs -o size=20m none warehouse && cp -a kept/. warehouse || exit 99
cat /dev/zero > warehouse/filler 2> /dev/null; truncate -s "-$1K" warehouse/filler
spark-submit "$2"; code=$?
rm -r kept warehouse/filler && cp -a warehouse kept && umount warehouse && rmdir warehouse && mv kept warehouse
exit $code
"""


@pytest.mark.parametrize(("job", "left"), [("classify", 8), ("classify", 150), ("classify", 260), ("train", 200)])
def test_a_full_disk(before, undisturbed, tmp_path, job, left):
    project = copy(before, tmp_path)
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", FULL_DISK, "-", str(left), JOBS / f"{job}.py"]
    assert start(project, job, command).wait() == 1
    assert "No space left on device" in (project.folder / "log").read_text()
    assert check_recovery(project, job, undisturbed) == ["failed", "succeeded"]


def test_a_killed_python_worker_is_replaced(before, undisturbed, tmp_path):
    project = copy(before, tmp_path)
    process, killed = start(project, "classify"), False
    while process.poll() is None and not killed:
        with suppress(psutil.Error):
            for child in process.children(recursive=True):
                if not killed and all("pyspark.daemon" in one.cmdline() for one in (child, child.parent())):
                    child.kill()
                    killed = True
        time.sleep(0.05)
    assert (killed, process.wait()) == (True, 0)
    assert result(project) == undisturbed[0]


def test_two_runs_at_once_take_turns_and_locale_and_time_zone_change_nothing(before, undisturbed, tmp_path):
    subprocess.run(["localedef", "-i", "tr_TR", "-f", "ISO-8859-9", tmp_path / "tr_TR"], check=True)
    project = copy(before, tmp_path)
    turkish = {"LOCPATH": str(tmp_path), "LC_ALL": "tr_TR", "TZ": "Pacific/Kiritimati"}
    runs = [
        start(project, "classify", ["kalbur", "classify"], **environment)
        for environment in (turkish, {"LC_ALL": "C", "TZ": "America/Los_Angeles"})
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert result(project) == undisturbed[0]
    assert project.table("runs").sort_values("started_at").rows_classified.tolist()[-2:] == [102, 0]
    turkish["JAVA_TOOL_OPTIONS"] = "-Duser.language=tr -Duser.country=TR"
    assert start(project, "train", ["kalbur", "train", "--promote", "always"], **turkish).wait() == 0
    assert start(project, "classify", ["kalbur", "classify", "--rescore"], **turkish).wait() == 0
    assert result(project) == undisturbed[0]


def test_trainings_upkeep_and_a_night_can_all_run_at_once(before, undisturbed, tmp_path):
    project = copy(before, tmp_path)
    runs = [start(project, job, ["kalbur", job]) for job in ("train", "train", "maintain", "classify")]
    assert [run.wait() for run in runs] == [0] * 4, (project.folder / "log").read_text()
    assert result(project) == undisturbed[0]
    assert (len(project.table("models")), project.table("models").in_use.sum()) == (3, 1)
    assert project.table("runs").status.tolist() == ["succeeded"] * 6


def test_too_many_labels_and_too_long_a_text_under_a_cap_on_memory_and_time(before, tmp_path):
    project, rows = copy(before, tmp_path), reviews(280)
    project.write([(n, f"ürün {n}", f"label {n}", None) for n in range(50_000)], rows.columns, "labelled")
    project.write([(n, "çok uzun " * 5_000_000 if n == 1 else "ürün harika", None) for n in range(50)], COMPARED[:3])
    for job, code in (("train", 3), ("classify", 0)):
        capped = ["prlimit", f"--data={2**31}", "spark-submit", "--driver-memory", "1g", JOBS / f"{job}.py"]
        assert start(project, job, capped, OMP_NUM_THREADS="1").wait(300) == code, (project.folder / "log").read_text()
    assert "distinct labels is 50000" in (project.folder / "log").read_text()
    assert "text too long" in set(project.table("reviews_quarantine").reason)
