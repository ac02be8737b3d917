"""The label mapping that a user edits: a TOML file of `"old" = "new"` lines under `[labels]`."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from kalbur.errors import InputError
from kalbur.user_files import read_text, write_text

_HEADER = """\
# Each line renames a label for training. Edit the name on the right: labels with one name become one class.
# A label with no line here stays as it is.

[labels]"""
_FIX = 'Under [labels], give each label one line: "old label" = "new label".'


def write_mapping(
    path: Path | str,
    mapping: Mapping[str, str],
    label_notes: Mapping[str, str] | None = None,
    group_notes: Mapping[str, str] | None = None,
) -> None:
    """Write the mapping, grouped by new label. Notes become comments beside an old label or above a group."""
    groups: dict[str, list[str]] = {}
    for old, new in mapping.items():
        line = f"{_quoted(old)} = {_quoted(new)}  {_comment(label_notes, old)}"
        groups.setdefault(new, [_comment(group_notes, new)]).append(line.rstrip())
    blocks = ["\n".join(lines).lstrip() for lines in groups.values()]
    write_text(Path(path), "\n\n".join([_HEADER, *blocks]) + "\n", "--out")


def read_mapping(path: Path | str) -> dict[str, str]:
    """Read a mapping from old labels to new ones."""
    text = read_text(Path(path), "label mapping", "Correct `label_mapping`, or write it with `kalbur consolidate`.")
    try:
        document = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"The label mapping {path} is not valid TOML: {error}. {_FIX}") from error
    mapping = document.pop("labels", None)
    if stray := next(iter(document), None):
        raise InputError(f"{_place(path, text, stray)}: '{stray}' is outside [labels]. {_FIX}")
    if not isinstance(mapping, dict):
        raise InputError(f"The label mapping {path} has no [labels] line. {_FIX}")
    for old, new in mapping.items():
        if not isinstance(new, str) or not new.strip():
            raise InputError(f"{_place(path, text, old)}: '{old}' needs a new label, in quotes. {_FIX}")
    return mapping


def _quoted(label: str) -> str:
    """A TOML string. JSON's escapes are TOML's, except that TOML also forbids a bare DEL."""
    return json.dumps(label, ensure_ascii=False).replace("\x7f", "\\u007f")


def _comment(notes: Mapping[str, str] | None, label: str) -> str:
    note = (notes or {}).get(label)
    return "# " + "".join(char if char.isprintable() else " " for char in note) if note else ""


def _place(path: Path | str, text: str, key: str) -> str:
    """Name the file and the line that sets `key`, since tomllib keeps no positions."""
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            if key in tomllib.loads(line.strip()):
                return f"The label mapping {path}, line {number}"
        except tomllib.TOMLDecodeError:
            continue
    return f"The label mapping {path}"
