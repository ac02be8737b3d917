"""What `kalbur.toml` may hold. docs/configuration.md describes each key."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, create_model, field_validator, model_validator

from kalbur.data.augment_settings import AugmentSettings
from kalbur.drift_settings import DriftSettings
from kalbur.errors import InputError, suggest
from kalbur.models.kinds import MODELS
from kalbur.models.settings import Settings
from kalbur.text import PREPARATIONS, Masking, lower


def _one_of(choices: dict[str, object], what: str) -> AfterValidator:
    def check(name: str) -> str:
        if name not in choices:
            raise ValueError(f"there is no {what} '{name}'. {suggest(name, choices)}")
        return name

    return AfterValidator(check)


AS_LIST = BeforeValidator(lambda value: [value] if isinstance(value, str) else value)
DISTINCT = AfterValidator(lambda values: list(dict.fromkeys(values)))

INHERITED = ("source", "id", "text", "where", "mode", "keep", "updated_at", "masking")

Name = Annotated[str, Field(min_length=1)]
Names = Annotated[list[Name], AS_LIST, DISTINCT]
Share = Annotated[float, Field(ge=0, le=1)]
ModelName = Annotated[str, _one_of(dict(MODELS), "model")]
PreparationName = Annotated[str, _one_of(dict(PREPARATIONS), "preparation")]


class Gate(Settings):
    min_rows: int = Field(default=200, ge=1)
    max_quarantined: Share = 0.2
    max_copies: Share = 0.5
    min_snapshot: Share = 0.5
    max_replaced: Share = 0.5


class MaskingSettings(Settings):
    patterns: dict[str, str] = Field(default={})
    allow: Names = Field(default=[])
    keep_clear: Names = Field(default=[])

    @property
    def rules(self) -> Masking:
        """The part that bears on text."""
        return Masking(self.patterns, tuple(self.allow))

    def keeps_clear(self, column: str) -> bool:
        """Tell whether a kept column is to be copied unmasked."""
        return _column_key(column) in map(_column_key, self.keep_clear)

    @model_validator(mode="after")
    def _rules_are_sound(self) -> Self:
        _ = self.rules  # which refuses a bad pattern
        return self


def _column_key(name: str) -> str:
    return " ".join(lower(name).replace("ı", "i").split())


class _Training(Settings):
    source: Name
    label: Names = Field(min_length=1)
    where: Name | None = None
    split: Name | None = None
    unlabelled: Name | None = None
    max_rows: int = Field(1_000_000, ge=10)
    models: Annotated[list[ModelName], AS_LIST, DISTINCT] = Field(["linear"], min_length=1)
    preparations: Annotated[list[PreparationName], AS_LIST, DISTINCT] = Field([])
    backbone: Names = Field([])
    class_weights: Literal["none", "balanced"] = "none"
    folds: int | None = Field(None, ge=2, le=20)
    search: dict[ModelName, dict[str, Annotated[list[Any], Field(min_length=1)]]] = Field({})
    real_labels: Names = Field([])
    label_mapping: Path | None = None
    stop_words: Path | None = None
    augment: AugmentSettings = AugmentSettings()


if TYPE_CHECKING:
    Training = _Training
else:  # one more table for each model, holding its settings
    Training = create_model(
        "Training", __base__=_Training, **{name: (kind.settings, kind.settings()) for name, kind in MODELS.items()}
    )


class When(Settings):
    task: Name
    label: Annotated[Name, BeforeValidator(lambda value: str(value) if type(value) is int else value)]


class Task(Settings):
    source: Name
    text: Names = Field(min_length=1)
    id: Name | None = None
    where: Name | None = None
    mode: Literal["append", "snapshot"] = "append"
    keep: Names = Field([])
    updated_at: Name | None = None
    target_precision: float | None = Field(None, gt=0, lt=1)
    terms_rows: int = Field(10_000, ge=0)
    terms_top: PositiveInt = 50
    top_words: int = Field(0, ge=0, le=20)
    commit_rows: PositiveInt | None = None
    gate: Gate = Gate()
    drift: DriftSettings = DriftSettings()
    suite: Path | None = None
    when: When | None = None
    masking: MaskingSettings = MaskingSettings()
    training: Training | None = None

    @model_validator(mode="after")
    def _clear_columns_are_kept(self) -> Self:
        for name in self.masking.keep_clear:
            if _column_key(name) not in map(_column_key, self.keep):
                raise ValueError(f"`keep_clear` names '{name}', which is not in `keep`. Add it there, or take it out.")
        return self


class Config(Settings):
    warehouse: Name
    catalog_schema: Name | None = Field(None, alias="schema")
    tasks: dict[str, Task] = Field(min_length=1)
    folder: Path  # where relative paths start; set by the loader

    @field_validator("tasks", mode="before")
    @classmethod
    def _levels_inherit(cls, tasks: Any) -> Any:
        """Give each task with a `when` its first level's source, and put it after that level."""
        if not isinstance(tasks, dict) or not all(isinstance(task, dict) for task in tasks.values()):
            return tasks
        ordered: dict[str, Any] = {}

        def add(name: str, below: tuple[str, ...]) -> None:
            task, when = tasks[name], tasks[name].get("when")
            if when is not None:
                first = when.get("task") if isinstance(when, dict) else None
                if not isinstance(first, str):
                    raise ValueError(f'in {name}, write when = {{ task = "...", label = "..." }}.')
                if first not in tasks:
                    raise ValueError(f"`when` in {name} names no task: '{first}'. {suggest(first, tasks)}")
                if first in (*below, name):
                    raise ValueError(f"`when` in {name} leads back to itself. A first level has no `when`.")
                if own := [key for key in INHERITED if key in task]:
                    raise ValueError(f"{name} takes `{own[0]}` from {first}. Remove it from {name}.")
                add(first, (*below, name))
                task = task | {key: ordered[first][key] for key in INHERITED if key in ordered[first]}
            ordered.setdefault(name, task)

        for name in tasks:
            add(name, ())
        return ordered

    @field_validator("tasks")
    @classmethod
    def _names_suit_sql(cls, tasks: dict[str, Task]) -> dict[str, Task]:
        for name in tasks:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise ValueError(f"'{name}' becomes part of table names, so use a to z, digits and _, letter first.")
        return tasks

    @model_validator(mode="after")
    def _schema_suits_sql(self) -> Self:
        if self.catalog_schema and not re.fullmatch(r"\w+(\.\w+)?", self.catalog_schema, re.ASCII):
            raise ValueError("`schema` must look like kalbur or analytics.kalbur.")
        return self

    def select(self, name: str | None, only_one: bool = False) -> dict[str, Task]:
        """The named task, or all of them."""
        if name is None:
            if only_one and len(self.tasks) > 1:
                raise InputError(f"This works on one task. Add --task with one of: {', '.join(self.tasks)}.")
            return self.tasks
        if name not in self.tasks:
            raise InputError(f"There is no task '{name}'. {suggest(name, self.tasks)}")
        return {name: self.tasks[name]}

    def first_level(self, name: str) -> str:
        """Name the task whose source a task's rows come from: itself, unless it has a `when`."""
        when = self.tasks[name].when
        return self.first_level(when.task) if when else name

    def select_levels(self, name: str | None) -> dict[str, Task]:
        """The named task, or the only one, with all its levels."""
        firsts = dict.fromkeys(map(self.first_level, self.select(name)))
        if len(firsts) > 1:
            raise InputError(f"This works on one task. Add --task with one of: {', '.join(firsts)}.")
        return {name: task for name, task in self.tasks.items() if self.first_level(name) in firsts}

    def select_trainable(self, name: str | None, only_one: bool = False) -> dict[str, Task]:
        tasks = self.select(name, only_one)
        for name, task in tasks.items():
            if task.training is None:
                raise InputError(f"The config has no [tasks.{name}.training]. Add it, with `source` and `label`.")
        return tasks
