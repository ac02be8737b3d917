"""The stop-word list that a user edits: one word to a line."""

from pathlib import Path

from kalbur.errors import InputError

HEADER = "# The `full` preparation drops these words. Add or delete lines, and name this file as `stop_words`."


def write_stop_words(file: Path, words: list[str]) -> None:
    try:
        file.write_text("\n".join([HEADER, *words, ""]), encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {file}: {error.strerror}. Choose another file.") from error


def read_stop_words(file: Path) -> list[str]:
    try:
        lines = file.read_text(encoding="utf-8-sig").splitlines()
    except OSError as error:
        raise InputError(
            f"Cannot read {file}: {error.strerror}. Write it with `kalbur explore --stop-words FILE`."
        ) from error
    except UnicodeDecodeError as error:
        raise InputError(f"{file} is not UTF-8. Save it as UTF-8.") from error
    return [word for line in lines for word in line.partition("#")[0].replace(",", " ").replace(";", " ").split()]
