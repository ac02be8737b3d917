"""The model-written word lists that ship with the package."""

from pathlib import Path


def read_list(name: str) -> str:
    """The text of one file in the data folder."""
    return (Path(__file__).parent / "data" / name).read_text(encoding="utf-8")
