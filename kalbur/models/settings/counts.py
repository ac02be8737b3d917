"""Settings of the models that count words."""

from typing import Literal

from pydantic import Field, PositiveFloat

from kalbur.models.settings import Settings

Scheme = Literal["counts", "words", "pairs", "characters", "all"]


class LinearSettings(Settings):
    c: PositiveFloat | None = None  # None: chosen by cross-validation
    naive_bayes: float | None = Field(None, ge=0, le=2)  # the power of the log-count ratios; None: chosen likewise
