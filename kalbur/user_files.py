"""The small text files that users edit: the config, word lists and the label mapping."""

from pathlib import Path

from kalbur.errors import InputError, cannot_write


def read_text(file: Path, what: str, fix: str) -> str:
    """`what` names the kind of file, and `fix` says what to do if it is missing."""
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read the {what} {file}: {error.strerror}. {fix}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"The {what} {file}, line {line}, is not UTF-8. Save it as UTF-8.") from error


def write_text(file: Path, text: str, setting: str) -> None:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise cannot_write(file, error, setting) from error
