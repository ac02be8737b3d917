"""Reads `kalbur.toml`, and explains what is wrong with it."""

import re
import tomllib
from collections.abc import Mapping
from os.path import expanduser
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from kalbur.config import Config
from kalbur.errors import InputError, refuse_credentials, suggest
from kalbur.lineup import lineup
from kalbur.user_files import read_text

Table = TypeVar("Table", bound=BaseModel)


def load_config(file: Path) -> Config:
    try:
        document = tomllib.loads(read_text(file, "config", "Name it with --config FILE."))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{file} is not valid TOML: {error}. Text values need quotes.") from error
    folder = file.absolute().parent
    try:
        config = Config.model_validate(document | {"folder": folder})
    except ValidationError as error:
        raise InputError("\n".join(f"{file}: {_explain(problem)}" for problem in error.errors())) from error
    refuse_credentials(config.warehouse, f"{file}: `warehouse`")
    if not re.match(r"[a-zA-Z][\w+.-]*:/", config.warehouse):
        config = config.model_copy(update={"warehouse": str((folder / expanduser(config.warehouse)).resolve())})
    config = _anchored(config, folder)
    for name, task in config.tasks.items():
        try:
            if task.training:
                lineup(task.training)
        except InputError as error:
            raise InputError(f"{file}: [tasks.{name}.training]: {error}") from error
    return config


def _anchored(table: Table, folder: Path) -> Table:
    """Make local files, and models that are folders, start at the config's folder."""

    def anchor(key: str, value: Any) -> Any:
        if isinstance(value, BaseModel):
            return _anchored(value, folder)
        if isinstance(value, dict):
            return {name: anchor(name, item) for name, item in value.items()}
        if isinstance(value, list):
            return [anchor(key, item) for item in value]
        if isinstance(value, Path) or (isinstance(value, str) and key == "file"):  # in a search, a file is still text
            return folder / expanduser(value)
        if isinstance(value, str) and (key == "backbone" or key.endswith("_model")):
            return str(path) if (path := folder / expanduser(value)).is_dir() else value
        return value

    return table.model_copy(update={key: anchor(key, getattr(table, key)) for key in table.model_fields_set})


def _explain(problem: Mapping[str, Any]) -> str:
    *parents, key = [part for part in problem["loc"] if isinstance(part, str) and part != "[key]"] or [""]
    where = f"[{'.'.join(parents)}]" if parents else "the top level"
    if problem["type"] == "extra_forbidden":
        return f"{where} has an unknown key '{key}'. {suggest(key, _keys(parents))}"
    if problem["type"] == "missing":
        return f"{where} needs the key '{key}'. See docs/configuration.md."
    message = problem["msg"].removeprefix("Value error, ")
    return f"{'.'.join([*parents, key])}: {message}" if key else message


def _keys(path: list[str]) -> list[str]:
    """The keys that the table at this path may hold."""
    table: Any = Config
    for part in path[:1] + path[2:]:  # the second part is a task's name
        annotation = table.model_fields[part].annotation
        table = next(kind for kind in (annotation, *get_args(annotation)) if hasattr(kind, "model_fields"))
    return [field.alias or name for name, field in table.model_fields.items() if name != "folder"]
