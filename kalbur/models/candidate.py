"""One entry of a training run: a model, how it prepares text, and its settings."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from kalbur.errors import InputError
from kalbur.models.kinds import MODELS, ModelKind
from kalbur.models.settings import Settings
from kalbur.text import BUILT_IN, Masking


@dataclass(frozen=True)
class Candidate:
    model: str
    preparation: str
    settings: Settings
    variant: str = ""  # what sets it apart from others of its model, such as a backbone

    @classmethod
    def of(cls, model: str, preparation: str | None = None, **settings: Any) -> Self:
        """The model with its defaults, but for what is given."""
        return cls(model, preparation or MODELS[model].preparation, MODELS[model].settings(**settings))

    @property
    def kind(self) -> ModelKind:
        return MODELS[self.model]

    def __str__(self) -> str:
        return f"{self.model} ({', '.join(filter(None, [self.variant, self.preparation]))})"

    def check_size(self, rows: int, labels: int) -> None:
        for what, size, limit in (("train rows", rows, self.kind.max_rows), ("labels", labels, self.kind.max_labels)):
            if size > limit:
                raise InputError(f"{self.model} takes {limit:,} {what} at most, and there are {size:,}. Use linear.")


@dataclass(frozen=True)
class Options:
    """What all models of a run share."""

    unlabelled: Sequence[str] = field(default=(), repr=False)
    stop_words: Collection[str] | None = None
    balanced: bool = False  # each label weighs the same in the loss, however few rows it has
    target_precision: float | None = None
    masking: Masking = BUILT_IN  # that the rows were cleaned with
