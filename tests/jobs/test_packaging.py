"""The wheel's layout, `kalbur setup` and the demo's files. tests/slow/test_installed.py runs them for real."""

import ast
import hashlib
import re
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from zipfile import ZipFile

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from jobs.cli import main
from kalbur.demo import write_demo
from pipelines import install

ROOT = Path(__file__).parents[2]
NESTED = ("expectations", "jobs", "pipelines", "udfs")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for name in ("kalbur", *NESTED):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    done = subprocess.run([sys.executable, "-P", "-c", build], cwd=source, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    with ZipFile(next((source / "dist").iterdir())) as archive:
        return source, {name: archive.read(name) for name in archive.namelist()}


def test_the_wheel_holds_every_file_under_kalbur(wheel):
    source, files = wheel
    kept = [file for name in ("kalbur", *NESTED) for file in (source / name).rglob("*") if file.is_file()]
    expected = {f"kalbur/{file.relative_to(source).as_posix().removeprefix('kalbur/')}" for file in kept}
    assert {name for name in files if ".dist-info/" not in name} == expected
    (entry_points,) = [content for name, content in files.items() if name.endswith("entry_points.txt")]
    assert b"kalbur = kalbur.jobs.cli:main" in entry_points


def test_nothing_in_the_wheel_names_a_top_level_package_that_it_lacks(wheel):
    source, files = wheel
    inner = [file.relative_to(source) for name in NESTED for file in (source / name).rglob("*.py")]
    modules = {".".join(file.with_suffix("").parts) for file in inner}
    for name in filter(lambda name: name.endswith(".py"), files):
        for node in ast.walk(ast.parse(files[name])):
            if isinstance(node, ast.ImportFrom) and not node.level:
                assert node.module.split(".")[0] not in NESTED, name
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert re.split("[: ]", node.value)[0] not in modules, name


def test_whatever_the_wheel_imports_is_a_dependency(wheel):
    imported = set()
    for name, content in wheel[1].items():
        for node in ast.walk(ast.parse(content if name.endswith(".py") else "")):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            if isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.split(".")[0])
    needs = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    declared, providers = {canonicalize_name(Requirement(need).name) for need in needs}, packages_distributions()
    for module in imported - sys.stdlib_module_names - {"kalbur", "py4j"}:  # pyspark pins its own py4j
        assert declared & set(map(canonicalize_name, providers[module])), module


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    jar = tmp_path / "maven" / "org" / "made" / "up" / "1" / "up-1.jar"
    jar.parent.mkdir(parents=True)
    jar.write_bytes(b"classes")
    monkeypatch.setattr(install, "MAVEN", (tmp_path / "maven").as_uri())
    monkeypatch.setattr(install, "JARS", {"org.made:up:1": hashlib.sha256(b"classes").hexdigest()})
    return jar


def test_an_export_holds_the_launchers_and_jars_and_can_be_repeated_offline(mirror, tmp_path):
    assert main(["setup", "--export", str(tmp_path / "opt")]) == 0
    mirror.unlink()
    assert main(["setup", "--export", str(tmp_path / "opt")]) == 0
    assert (tmp_path / "opt" / "jars" / "up-1.jar").read_bytes() == b"classes"
    assert (tmp_path / "opt" / "classify.py").read_text() == (ROOT / "jobs" / "classify.py").read_text()


def test_an_export_spares_the_users_script(mirror, tmp_path, capsys):
    (tmp_path / "train.py").write_text("mine")
    assert main(["setup", "--export", str(tmp_path)]) == 2
    assert "Move it away" in capsys.readouterr().err and (tmp_path / "train.py").read_text() == "mine"


def test_a_damaged_download_is_not_kept(mirror, tmp_path, capsys):
    mirror.write_bytes(b"cla")
    assert main(["setup", "--export", str(tmp_path / "opt")]) == 1
    assert "damaged" in capsys.readouterr().err and not list((tmp_path / "opt" / "jars").iterdir())


def test_a_mirrors_password_is_not_shown(mirror, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(install, "MAVEN", "http://ali:gizliParola@localhost/maven")  # refused before any connection
    monkeypatch.setenv("no_proxy", "*")
    assert main(["setup", "--export", str(tmp_path / "opt")]) == 1
    assert "gizliParola" not in capsys.readouterr().err


@pytest.mark.parametrize("version", [None, "21.0.4", "1.8.0_402"])
def test_setup_names_the_java_that_it_needs(version, tmp_path, monkeypatch, capsys):
    if version:
        (tmp_path / "bin").mkdir()
        (tmp_path / "bin" / "java").write_text(f"#!/bin/sh\necho 'openjdk version \"{version}\"' >&2\n")
        (tmp_path / "bin" / "java").chmod(0o755)
    monkeypatch.setenv("JAVA_HOME", str(tmp_path))
    assert main(["setup"]) == 2
    assert "needs Java 17" in capsys.readouterr().err


def test_the_demo_can_be_repeated_but_never_runs_a_config_of_the_users(tmp_path, capsys):
    assert write_demo(tmp_path) == write_demo(tmp_path)
    (tmp_path / "kalbur.toml").write_text('warehouse = "mine"')
    assert main(["demo", str(tmp_path)]) == 2
    assert "not the demo's config" in capsys.readouterr().err
    assert (tmp_path / "kalbur.toml").read_text() == 'warehouse = "mine"'
