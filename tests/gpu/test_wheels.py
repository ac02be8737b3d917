"""What is carried to a GPU host."""

from tests.gpu import wheels


def test_a_new_dependency_is_carried_and_what_the_host_has_is_not(tmp_path, monkeypatch):
    assert {"ftfy", "phonenumbers", "pydantic", "simplemma"} <= set(wheels.carried())
    dependencies = ["torch>=2.11,<2.17", "pyspark==3.5.10", "New-One>=1; sys_platform == 'linux'", "pandas>=2.3,<3"]
    (tmp_path / "pyproject.toml").write_text(f"[project]\ndependencies = {dependencies}")
    monkeypatch.setattr(wheels, "ROOT", tmp_path)
    assert wheels.carried() == ["new-one", "pandas"]
