"""Settings of the models that count words."""

from pydantic import Field, PositiveFloat

from kalbur.models.settings import Settings


class LinearSettings(Settings):
    c: PositiveFloat | None = None  # None: chosen on validation rows
    naive_bayes: float | None = Field(None, ge=0, le=2)  # the power of the log-count ratios; None: chosen likewise
