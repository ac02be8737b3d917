"""The stop-word list that a user edits: one word to a line."""

from pathlib import Path

from kalbur.user_files import read_text, write_text

HEADER = "# The `full` preparation drops these words. Add or delete lines, and name this file as `stop_words`."


def write_stop_words(file: Path, words: list[str]) -> None:
    write_text(file, "\n".join([HEADER, *words, ""]), "--stop-words")


def read_stop_words(file: Path) -> list[str]:
    lines = read_text(file, "stop-word list", "Write it with `kalbur explore --stop-words FILE`.").splitlines()
    return [word for line in lines for word in line.partition("#")[0].replace(",", " ").replace(";", " ").split()]
